import pytest

from citebench.data.imports import openalex_api
from tests.data.imports.openalex_server import KEY, OpenAlex
from tests.data.sources import work


def numbered_work(number):
    return work(
        number,
        2010 + number // 28,
        [number // 2],
        counts=[(2020, number)],
        doi=f"https://doi.org/10.5555/lan.{number}",
        ids={"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{900000 + number}"},
    )


@pytest.fixture
def server(serve, monkeypatch):
    """OpenAlex with the works 1 to 250. Each was cited in 2020 as often as its number says."""
    state = OpenAlex([numbered_work(number) for number in range(1, 251)])
    monkeypatch.setenv("CITEBENCH_OPENALEX_URL", serve(state.answer))
    monkeypatch.setenv("OPENALEX_API_KEY", KEY)
    monkeypatch.setattr(openalex_api, "RETRY_PAUSES", (0, 0, 0))
    return state

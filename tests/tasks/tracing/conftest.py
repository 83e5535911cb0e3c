import json

import pytest

from citebench.data.datasets import demos


@pytest.fixture
def release(tmp_path):
    """Laid out like the official archive: 24 labelled papers, and 8 for the contest."""
    files, answers = demos.tei_files(32, 0)
    papers = [
        {
            "_id": name,
            "year": year,
            "notes": float("nan"),
            "refs_trace": [{"title": title.upper() + "!"} for title in sources],
        }
        for name, _, year, sources in answers.iter_rows()
    ]
    papers[23]["year"] = float("nan")
    unlabelled = [{"_id": paper["_id"]} for paper in papers[24:]]
    texts = {f"paper-xml/{name}.xml": text for name, text in files.items()} | {
        "paper-xml/listed-nowhere.xml": "not even XML",
        "paper_source_trace_train_ans.json": json.dumps(papers[:24]),
        "paper_source_trace_valid_wo_ans.json": json.dumps(unlabelled),
    }
    (tmp_path / "PST/paper-xml").mkdir(parents=True)
    for name, text in texts.items():
        (tmp_path / "PST" / name).write_text(text, encoding="utf-8")
    return "PST"

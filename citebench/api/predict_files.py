"""The files that `predict` writes, and those that it must leave alone."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from citebench._support.outputs import Output, check_outputs, same_file
from citebench.data.datasets import is_input
from citebench.errors import CitebenchError
from citebench.forecasting import Forecast, Predictor, PredictRequest
from citebench.forecasting.groups import header_of, is_totals_table
from citebench.forecasting.saved import ARCHIVE
from citebench.registry import registry
from citebench.reports.forecast import report_of
from citebench.reports.forecast.files import SUFFIXES, columns_in, write_table
from citebench.reports.forecast.report import is_report

# What may mean something in a path.
_UNSAFE = re.compile(r"\W+")


def totals_paths(output: Path, headers: Collection[str]) -> dict[str, Path]:
    """Where the totals by each of the columns with these `headers` go, beside the `output`."""
    stem = f"{output.stem}-totals"
    if len(headers) == 1:
        return dict.fromkeys(headers, output.with_stem(stem))
    return {name: output.with_stem(f"{stem}-{_UNSAFE.sub('_', name)}") for name in headers}


@dataclass(frozen=True)
class PredictFiles:
    """The paths of one `request`, which a `predictor` answers. Those not asked for are None."""

    request: PredictRequest
    predictor: type[Predictor]
    output: Path | None
    report: Path | None
    save: Path | None
    load: Path | None
    overwrite: bool

    def check(self) -> None:
        """Raise if an output cannot or may not be written."""
        check_outputs(self._outputs().values(), self._is_input, overwrite=self.overwrite)

    def write(self, forecast: Forecast) -> None:
        """Write the outputs of a `forecast`, if they still may be after the hours of a fit."""
        self.check()
        outputs = self._outputs()
        if self.output:
            suffix = self.output.suffix.lower()
            with outputs["output"].writing() as scratch:
                write_table(forecast.table, scratch, suffix, forecast.document)
            for header, totals in forecast.totals_by.items():
                with outputs[f"totals by {header}"].writing() as scratch:
                    write_table(totals, scratch, suffix)
        if self.save:
            with outputs["save"].writing() as scratch:
                forecast.forecaster.save(scratch)
        if self.report:
            page = report_of(forecast).html()
            with outputs["report"].writing() as scratch:
                scratch.write_text(page, encoding="utf-8", newline="\n")

    def _outputs(self) -> dict[str, Output]:
        outputs = {}
        if self.output:
            if self.output.suffix.lower() not in SUFFIXES:
                raise CitebenchError(
                    f"--output must end in {', '.join(SUFFIXES)}, unlike {self.output}."
                )
            is_table = partial(_has_columns, self.predictor.is_own_table)
            outputs["output"] = Output(self.output, self.predictor.noun, is_table)
            is_totals = partial(_has_columns, is_totals_table)
            headers = [header_of(column) for column in self.request.group_by]
            for header, path in totals_paths(self.output, headers).items():
                outputs[f"totals by {header}"] = Output(path, "table of totals", is_totals)
        if self.report:
            outputs["report"] = Output(self.report, "report", is_report)
        if self.save:
            outputs["save"] = Output(self.save, ARCHIVE.noun, ARCHIVE.recognises)
        return outputs

    def _is_input(self, path: Path) -> bool:
        request = self.request
        holds = registry().task(request.task).holds
        if any(is_input(path, data, holds) for data in self.predictor.data_read(request)):
            return True
        models = [request.model]
        if request.loaded:
            models += [fitted.configured for fitted in request.loaded.models.values()]
        files = [file for model in models for file in model.input_files()]
        files += [file for file in (self.load, request.papers) if isinstance(file, Path)]
        return any(_is_part_of(path, file) for file in files)


def _has_columns(fit: Callable[[Sequence[str]], bool], path: Path) -> bool:
    return fit(columns_in(path))


def _is_part_of(path: Path, file_or_folder: Path) -> bool:
    if file_or_folder.is_dir():
        return path.exists() and path.resolve().is_relative_to(file_or_folder.resolve())
    return same_file(path, file_or_folder)

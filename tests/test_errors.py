import pytest

from citebench import CitebenchError
from citebench.errors import blame


def test_an_error_becomes_one_message_with_its_place():
    message = r"It failed with ZeroDivisionError: division by zero \(test_errors.py, line \d+\)"
    with pytest.raises(CitebenchError, match=message), blame("It failed"):
        _ = 1 / 0


def test_ctrl_c_inside_compiled_code_stays_an_interruption():
    with pytest.raises(KeyboardInterrupt), blame("It failed"):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

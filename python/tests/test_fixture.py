import subprocess

import pytest

CASE = """
    === A row for each color
    --- flow colors
    --- given users
    UserId,FavoriteColor
    1,"red,blue"
    --- expect out
    UserId,FavoriteColor
    1,red
    1,{second}
"""


def test_runs_the_tests_of_a_factory(millrace_test, tmp_path):
    subprocess.run(["millrace", "init", tmp_path], check=True, capture_output=True)
    names = millrace_test(tmp_path)
    assert len(names) == 2
    assert millrace_test(tmp_path, only=names[1]) == names[1:]


def test_runs_a_case_that_is_written_in_place(millrace_test, example):
    assert millrace_test(example("split-rows"), text=CASE.format(second="blue")) == ["A row for each color"]


def test_a_failure_shows_the_difference(millrace_test, example):
    with pytest.raises(pytest.fail.Exception, match=r"(?s)A row for each color.*- 1,green.*\+ 1,blue"):
        millrace_test(example("split-rows"), text=CASE.format(second="green"))

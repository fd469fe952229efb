"""A program that is written against one release works with every later one."""

import asyncio

import pytest

from scripts import public_names


@pytest.mark.usefixtures("cli")  # For the environment and the logging that it puts back.
def test_no_public_name_goes_away_and_each_new_one_is_recorded():
    present, recorded = asyncio.run(public_names.present()), public_names.recorded()
    assert sorted(recorded - present) == [], "These are promised. Keep each one working, beside any new name for it."
    assert sorted(present - recorded) == [], "To promise these for good, run: python -m scripts.public_names"

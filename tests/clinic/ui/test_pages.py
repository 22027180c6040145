"""What a clinician reads on the reports' pages, and on the screens of results."""

import re
import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from tests.clinic.made import examination, poses
from tests.clinic.printing import comparison_pdf, course_pdf, examination_pdf

WEAK = examination(poses(0.3, synkinesis_mm=3), patient="P1")
WELL = examination(poses(1.0), patient="P1", taken_at=datetime(2025, 9, 1, tzinfo=UTC))
UNSEEN = examination(without=["rest"], patient="P1", taken_at=datetime(2025, 10, 1, tzinfo=UTC))


def pages(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs poppler-utils")
    done = subprocess.run(["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True)
    return done.stdout.decode().split("\f")[:-1]


def test_a_loose_page_says_whose_it_is_of_when_and_whose_left(qt):
    for pdf in (examination_pdf(WEAK), comparison_pdf(WEAK, WELL)):
        found = pages(pdf)
        assert len(found) > 1
        for page in found:
            assert "P1" in page and "14 Mar 2025" in page
            assert "Right and left are the patient's own." in page


def test_a_comparison_names_the_weak_side_and_keeps_its_plots_with_their_legend(qt):
    first, *_, second = pages(comparison_pdf(WEAK, WELL))
    assert re.search("Weak side +Left +Neither", first)
    assert "Whole face" in second and "Rest" in second


def test_a_course_tells_no_weak_side_from_one_that_is_not_known(qt):
    text = "".join(pages(course_pdf([WEAK, WELL, UNSEEN], patient="P1")))
    assert re.search(r"1 Sep 2025 +Neither +I .*\s+1 Oct 2025 +– +no grade", text)
    assert "Left (weak)" in text and "Right (weak)" not in text

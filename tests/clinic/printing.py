"""The reports of made examinations, as PDFs."""

from hemiface.clinic.intake.reader import ReadExamination
from hemiface.clinic.ui import reports
from hemiface.screens.paper import pdf


def examination_pdf(visit, name=""):
    return pdf(reports.visit_report(ReadExamination(visit), name))


def comparison_pdf(before, after):
    return pdf(reports.change_report(ReadExamination(before), ReadExamination(after)))


def course_pdf(visits, patient=""):
    return pdf(reports.course_report(patient, list(map(ReadExamination, visits))))

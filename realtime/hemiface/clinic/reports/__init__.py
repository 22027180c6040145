"""Visits as tables, REDCap, FHIR and charts."""

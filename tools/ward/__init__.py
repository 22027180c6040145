"""Rigs for trying beds and wards: faults, soaks, networks and system calls."""

"""The code behind the Subsurface ML Workbook: what would distract from a lesson."""

__version__ = "0.3.0"

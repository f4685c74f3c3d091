"""A report's sections as pages: the tables and pictures that their definitions ask for."""

from .contents import section_page
from .kernels_roofline import report_roofline, trail_roofline
from .outline import Branch, outline

__all__ = ["Branch", "outline", "report_roofline", "section_page", "trail_roofline"]

"""The page's flame graph. Its boxes are placed in per cent, so their text keeps its size on any screen."""

from urllib.parse import urlencode

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from reports.flames import Box, FlameGraph

register = template.Library()

ROW = 24


@register.filter
def flame_height(graph: FlameGraph) -> int:
    return graph.rows * ROW


@register.filter
def flame_place(box: Box) -> SafeString:
    left, width = f"{box.left:.3%}", f"{box.width:.3%}"
    return format_html('x="{}" y="{}" width="{}" height="{}"', left, box.row * ROW, width, ROW)


@register.filter
def flame_about(box: Box) -> str:
    return box.about + (f" · {box.flame.position}" if box.flame.position else "")


@register.filter
def zoomed_to(graph: FlameGraph, box: Box) -> str:
    return f"?{urlencode({'profile': graph.profile.file, 'zoom': box.address})}#flame"

"""What notebooks show: HTML tables, and automata as SVG."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape

from . import _core

MOST_AUTOMATA = 16
MOST_STATES = 8
MOST_ROWS = 200
LETTER = 6.6  # The width of a character, in pixels.


def html_table(caption: str, head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows[:MOST_ROWS])
    if len(rows) > MOST_ROWS:
        body += line("td", [f"and {len(rows) - MOST_ROWS} more"])
    return f"<p>{escape(caption)}</p><table><thead>{line('th', head)}</thead><tbody>{body}</tbody></table>"


def text(x: float, y: float, words: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def shortened(label: str) -> str:
    return label if len(label) <= 26 else label[:25] + "…"


def draw_arrow(arrow: _core.Arrow, source: float, target: float, radius: float) -> tuple[str, float]:
    """Forward arcs go above the row of states, backward ones below. Returns the SVG and how far it reaches."""
    if arrow.source == arrow.target:
        path = f"M{source - 8},-13 c-16,-32 32,-32 16,0"
        top = -37.0
    else:
        side = -1 if target > source else 1
        top = side * (
            22 + 24 * (abs(arrow.target - arrow.source) - 1) + (10 if abs(arrow.target - arrow.source) > 1 else 0)
        )
        inset = -side * radius * 0.7 / abs(arrow.target - arrow.source)
        rim = 13 * side
        start, end, pull = source + inset, target - inset, (4 * top - rim) / 3
        path = f"M{start:.0f},{rim} C{start:.0f},{pull:.0f} {end:.0f},{pull:.0f} {end:.0f},{rim}"
    colour = "#c44e00" if arrow.synchronises else "#333"
    label = text(
        (source + target) / 2,
        top + (-4 if top < 0 else 13),
        shortened(arrow.label),
        f'text-anchor="middle" fill="{colour}"',
    )
    line = f'<path d="{path}" fill="none" stroke="{colour}" marker-end="url(#peps-{colour[1:]})"/>'
    return f"<g><title>{escape(arrow.label)}</title>{line}{label}</g>", top


def draw_automaton(
    automaton: _core.Automaton, title: str, arrows: list[_core.Arrow], y: float
) -> tuple[str, float, float]:
    """Returns the SVG, its right edge and its bottom."""
    names = [automaton.state_name(i) for i in range(min(automaton.size, MOST_STATES))]
    radius = max(18, 6 + LETTER * max(map(len, names)) / 2)
    longest = max((len(shortened(arrow.label)) for arrow in arrows), default=0)
    pitch = max(2 * radius + 36, LETTER * longest + 24)
    xs = [20 + max(radius, LETTER * longest / 2) + pitch * i for i in range(len(names))]
    drawn = [draw_arrow(arrow, xs[arrow.source], xs[arrow.target], radius) for arrow in arrows]
    parts = [svg for svg, _ in drawn]
    for x, name in zip(xs, names, strict=True):
        parts += [f'<ellipse cx="{x:.0f}" rx="{radius:.0f}" ry="14" fill="#e8f0fa" stroke="#333"/>', text(x, 4, name)]
    right = xs[-1] + max(radius, LETTER * longest / 2) + 10
    if automaton.size > len(names):
        rest = f"… {automaton.state_name(automaton.size - 1)}"
        parts.append(text(xs[-1] + radius + 8, 4, rest, ""))
        right += LETTER * len(rest)
    middle = y + 34 - min([-8, *(top for _, top in drawn)])
    heading = text(6, y + 14, title, 'font-weight="bold" font-size="13"')
    bottom = middle + 22 + max([4, *(top for _, top in drawn)])
    return f'{heading}<g transform="translate(0,{middle:.0f})">{"".join(parts)}</g>', max(right, 9 * len(title)), bottom


def draw(network: _core.Network) -> str:
    """The first replica of each `aut`, and the first few states of each. Synchronised events are orange."""
    automata = network.automata
    blocks: dict[str, list[int]] = {}
    for i, automaton in enumerate(automata):
        blocks.setdefault(automaton.name.partition("[")[0], []).append(i)
    shown = {members[0]: len(members) for members in list(blocks.values())[:MOST_AUTOMATA]}
    arrows = network.arrows([min(each.size, MOST_STATES) if i in shown else 0 for i, each in enumerate(automata)])
    parts, width, height = [], 200.0, 0.0
    for i, replicas in shown.items():
        title = automata[i].name + (f", the first of {replicas:,}" if replicas > 1 else "")
        svg, right, height = draw_automaton(automata[i], title, arrows[i], height)
        parts.append(svg)
        width = max(width, right)
    if len(blocks) > len(shown):
        height += 24
        parts.append(text(6, height - 8, f"and {len(blocks) - len(shown):,} more", ""))
    heads = "".join(
        f'<marker id="peps-{colour}" markerWidth="8" markerHeight="8" refX="8" refY="4" orient="auto">'
        f'<path d="M0,1 L8,4 L0,7 z" fill="#{colour}"/></marker>'
        for colour in ["333", "c44e00"]
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" font-family="sans-serif" '
        f'font-size="11"><defs>{heads}</defs><rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )

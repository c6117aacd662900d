"""The whole reproduction as one HTML file that needs no other."""

import base64
from collections import Counter
from collections.abc import Iterable

from jinja2 import Environment, StrictUndefined

from tsclass.methods import METHODS
from tsclass.report.audit import audit_blocks, errata_grid
from tsclass.report.claims import claims_blocks
from tsclass.report.comparison import Comparison
from tsclass.report.document import Block, Grid, Heading, Picture
from tsclass.report.published import TITLES, first_paper_columns, published_table
from tsclass.report.results import Results
from tsclass.report.tables import default_methods, table_blocks
from tsclass.report.verdicts import Verdict

_TEMPLATE = """<!doctype html>
{% macro prose(text) %}{% for part in text.split("`") %}
{%- if loop.index is even %}<code>{{ part }}</code>{% else %}{{ part }}{% endif %}
{%- endfor %}{% endmacro %}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tsclass: a reproduction report</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1b1b; background: white;
  max-width: 76rem; margin: 0 auto; padding: 1rem; }
h1 { margin-top: 2.5rem; border-bottom: 2px solid #ccc; font-size: 1.6rem; }
p, ul, figcaption { max-width: 50rem; }
nav a { margin-right: 1rem; display: inline-block; }
code { background: #f0f0f0; padding: 0 .2em; }
.scroll { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-size: 12px; font-variant-numeric: tabular-nums; }
th, td { border: 1px solid #ddd; padding: .2rem .35rem; text-align: left; }
th { background: #f0f0f0; }
td small { color: #555; margin-left: .3em; }
.entry { white-space: nowrap; } .key { padding: 0 .3em; } .not_run { color: #666; }
.equal { background: #b7e4c0; } .erratum { background: #d5c8f0; } .noise { background: #e9f6ea; }
.above { background: #bcdcf7; } .below { background: #fbc9a8; } .unusable { background: #e2e2e2; }
figure { margin: 2rem 0; } img { max-width: 100%; }
</style>
<p><strong>tsclass</strong>: time series classification with images, two papers reproduced.</p>
<nav>
{% for block in blocks %}{% if kind(block) == "Heading" and block.level == 1 %}
<a href="#s{{ loop.index }}">{{ block.text.partition(":")[0] }}</a>
{% endif %}{% endfor %}
</nav>
<p>A table cell gives our figure, and the paper's in brackets:
{% for verdict in verdicts %}
<span class="entry key {{ verdict.name | lower }}">{{ verdict.mark }} {{ verdict }}</span>
{% endfor %}</p>
{% for block in blocks %}
{% if block is string %}
<p>{{ prose(block) }}</p>
{% elif kind(block) == "Heading" %}
<h{{ block.level }} id="s{{ loop.index }}">{{ block.text }}</h{{ block.level }}>
{% elif kind(block) == "Bullets" %}
<ul>{% for item in block.items %}<li>{{ prose(item) }}</li>{% endfor %}</ul>
{% elif kind(block) == "Picture" %}
<figure><img alt="{{ block.caption }}" src="data:image/png;base64,{{ encode(block.png) }}">
<figcaption>{{ block.caption }}</figcaption></figure>
{% else %}
<div class="scroll"><table>
<tr>{% for title in block.header %}<th>{{ title }}</th>{% endfor %}</tr>
{% for row in block.rows %}
<tr>{% for cell in row %}{% if cell is string %}<td>{{ cell }}</td>{% else %}
<td class="entry {{ cell.verdict.name | lower if cell.verdict }}" title="{{ cell.verdict or '' }}">
{{- cell.in_words }}{% if cell.paper %}<small>({{ cell.paper }})</small>{% endif %}</td>
{%- endif %}{% endfor %}</tr>
{% endfor %}
</table></div>
{% endif %}
{% endfor %}
</html>
"""


def to_html(blocks: Iterable[Block]) -> str:
    environment = Environment(autoescape=True, trim_blocks=True, undefined=StrictUndefined)
    return environment.from_string(_TEMPLATE).render(
        blocks=list(blocks),
        verdicts=[verdict for verdict in Verdict if verdict != Verdict.NOT_RUN],
        kind=lambda block: type(block).__name__,
        encode=lambda png: base64.b64encode(png).decode(),
    )


def report_blocks(results: Results, pictures: Iterable[Picture]) -> list[Block]:
    blocks = claims_blocks(results)
    for name in TITLES:
        blocks += table_blocks(_comparison(name, results))
    blocks += [Heading("Figures", 1), *pictures, Heading("Errata", 1), errata_grid()]
    return [*blocks, *audit_blocks(results), *_versions_and_hardware(results)]


def _comparison(name: str, results: Results) -> Comparison:
    """All rows of the recorded runs, or the rows that the user ran. Table 2 takes the extras."""
    table, methods = published_table(name), default_methods(name, results)
    if name == "table2":
        methods += [m for m in METHODS if m not in first_paper_columns() and results.column(m)]
    run = [d for method in methods for d in results.column(method, table.datasets, table.edition)]
    datasets = None if results.is_recorded else run or None
    return Comparison(name, results, datasets=datasets, methods=methods)


def _versions_and_hardware(results: Results) -> list[Block]:
    machines, versions = Counter[str](), dict[str, set[str]]()
    records = results.used()
    for record in records:
        machines[", ".join(str(part) for part in record.hardware.values() if part)] += 1
        for library, version in record.versions.items():
            versions.setdefault(library, set()).add(version)
    hours = sum(record.cpu_seconds for record in records) / 3600
    return [
        Heading("Versions and hardware", 1),
        f"Runs in this report: {len(records)}, which took {hours:.1f} hours of processor time.",
        Grid(["Hardware", "Runs"], [[name, str(runs)] for name, runs in machines.most_common()]),
        Grid(
            ["Library", "Versions"], [[name, ", ".join(sorted(v))] for name, v in versions.items()]
        ),
    ]

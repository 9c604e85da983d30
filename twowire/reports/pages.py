"""Self-contained HTML pages. Whatever is filled in stays text."""

import base64
from pathlib import Path

TEMPLATES = Path(__file__).with_name("templates")


def render_page(template: Path, **values: object) -> str:
    """Fill a template. Its `base64` filter embeds the bytes of a picture or a sound."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment.get_template(template.name).render(values)

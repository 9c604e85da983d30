"""Self-contained HTML pages, from the templates beside this file. Whatever is filled in stays text."""

import base64


def render_page(template: str, **values: object) -> str:
    """Fill a template. Its `base64` filter embeds the bytes of a picture or a sound."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("twowire.io.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    return environment.get_template(template).render(values)

"""The error that users see or hear."""


class IrisError(Exception):
    """A failure whose message is one line that names the cause and, if there is one, the next step."""


def missing_extra(subject: str, extra: str) -> IrisError:
    return IrisError(
        f"{subject} needs Iris's {extra} extra. In her checkout, run scripts/setup {extra}, "
        f"or else uv tool install '.[{extra}]' or pip install '.[{extra}]', as you did at first."
    )

"""What QQ is, whichever protocol its bridge speaks."""

from channels_app.platforms.description import IdForm

IDS = {
    "group": IdForm(r"(?:group:)?([1-9]\d*)", "group:12345", r"group:\1"),
    "private": IdForm(r"(?:private:)?([1-9]\d*|anonymous:\d+)", "12345", r"\1"),
}

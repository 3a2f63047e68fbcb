"""The emoji with which Telegram lets a bot react, as the Bot API lists them under ReactionTypeEmoji."""

import re

from channels_app.platforms.interface import no_such_reaction

_JOINER = "\u200d"
_TAKEN = {
    *"👍👎❤🔥🥰👏😁🤔🤯😱🤬😢🎉🤩🤮💩🙏👌🕊🤡🥱🥴😍🐳🌚🌭💯🤣⚡🍌🏆💔🤨😐🍓",
    *"🍾💋🖕😈😴😭🤓👻👀🎃🙈😇😨🤝✍🤗🫡🎅🎄☃💅🤪🗿🆒💘🙉🦄😘💊🙊😎👾🤷😡",
    *map(_JOINER.join, ("❤🔥", "👨💻", "🤷♂", "🤷♀")),
}
_NEAREST = {
    "🤣": "😂😆",
    "😁": "😀😃😄😊🙂😅",
    "❤": "♥💕💖💗🫶",
    "🎉": "🥳",
    "😡": "😠",
    "🙈": "🤦",
    "👌": "✅",
    "😱": "😮😲",
}


def reaction_for(wish: str) -> str:
    bare = re.sub("[\ufe0f\U0001f3fb-\U0001f3ff]", "", wish.strip())  # no variation or skin tone
    nearest = (emoji for emoji, likes in _NEAREST.items() if bare and bare[0] in likes)
    if found := bare if bare in _TAKEN else next(nearest, ""):
        return found
    raise no_such_reaction(wish)

"""A user's script that always has something to say."""

import NvRules


def get_identifier():
    return "Shouting"


def apply(handle):
    NvRules.get_context(handle).frontend().message(NvRules.MsgType.WARNING, "Look here.", "First title")

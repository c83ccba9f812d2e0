import re


class Token:
    def __init__(self, text):
        self.text = text


class Keyword(Token):
    def __init__(self, text):
        self.is_keyword = True
        self.text = text


def split(source):
    return [Keyword(word) if word == "if" else Token(word) for word in re.findall(r"\w+", source)]


def count_endings(tokens):
    endings = 0
    for token in tokens:
        endings += token.text[-1] == "s"
    return endings


for size in range(40):
    re.compile(f"[a-f]{{{size}}}|[0-9]+x")
    count_endings(split("if tokens if words " * 100))

import re


def numbers_in(text):
    return set(re.findall(r"\d+", text.replace(",", "")))


def supported(cited, run):
    quote = "" if cited.file == "none" else cited.quote
    if missing := numbers_in(cited.answer) - numbers_in(quote) - numbers_in(run.goal):
        return f"No document that you cite has {', '.join(sorted(missing))}."

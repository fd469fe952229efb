"""Finding terms and telling words in a question, in English and Korean."""

import re
import unicodedata
from functools import cache

from dawnpost.templates.texts import LANGUAGES, catalog

_LATIN = "[a-z0-9]"
_PARTICLE = re.compile("(?<=..)(?:에서는|에서|으로|이랑|하고|까지|부터|[은는이가을를의에도와과로만])$")
_LINK = re.compile(r"""https?://[^\s<>"`]+""", re.IGNORECASE)


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


@cache
def listed(name: str) -> tuple[str, ...]:
    """One list of `terms.toml`, in every language: people mix them."""
    lists = (catalog(language, "terms")[f"terms.{name}"] for language in LANGUAGES)
    return tuple(fold(term) for terms in lists for term in terms.split(","))


def found(terms: tuple[str, ...], folded: str) -> list[str]:
    """The terms that occur in the folded text.

    A Latin term is a whole word or its plural. Korean joins particles on, and spaces its words freely.
    """
    tight = folded.replace(" ", "")
    return [term for term in terms if term.replace(" ", "") in tight and _stands_in(term, folded)]


def _stands_in(term: str, folded: str) -> bool:
    before = f"(?<!{_LATIN})" if re.match(_LATIN, term) else ""
    after = f"(?:e?s)?(?!{_LATIN})" if re.match(_LATIN, term[-1]) else ""
    return bool(re.search(before + re.escape(term).replace(r"\ ", " ?") + after, folded))


def keywords(text: str) -> list[str]:
    """The words by which a skill is chosen: not the common ones, and without Korean particles."""
    words = (_PARTICLE.sub("", word) for word in re.findall(r"[가-힣]+|[^\W가-힣]+", fold(without_links(text))))
    common = set(listed("common"))
    telling = (word for word in words if len(word) >= (3 if word.isascii() else 2) and word not in common)
    return list(dict.fromkeys(telling))


def without_links(text: str) -> str:
    return _LINK.sub(" ", text)


def links_in(text: str) -> tuple[str, ...]:
    """The links in a text, each as written and also without trailing punctuation, a bracket or a Korean particle."""
    links = []
    for link in _LINK.findall(text):
        bare = link.rstrip(".,;:!?'*_|")
        links += [link, bare, re.sub(r"[)\]][^/]{0,20}$", "", bare), re.sub("[가-힣]{1,6}$", "", bare)]
        links += [bare[:-1]] if bare.endswith(")") else []
    return tuple(dict.fromkeys(links))

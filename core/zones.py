"""Reads a time zone as people name it: `europe/berlin`, `Berlin`, `서울`, `Germany`, `EST` or `GMT+9`."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta
from difflib import get_close_matches
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from babel.core import Locale, get_global

from dawnpost.core.errors import BadInput

AREAS = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/")
_OFFSET = re.compile(r"\(?(?:utc|gmt)?\s*([+-])\s*(\d\d?)(?::?(\d\d))?\)?", re.IGNORECASE)
_FILLER = re.compile(r"(?: (?:standard|daylight|summer))? time(?: ?zone)?$| ?(?:표준시|시간대?|특별시|광역시)$")
_RULES_YEAR = 2026
"""Zones are compared by their offsets in the winter and the summer of this year."""

# Names that neither the zone database nor CLDR has as a city or a country. Whoever says EST changes to summer time,
# which the database's zone of that name does not. An offset is explained by the first of these zones that fit it.
_OTHER_NAMES = {
    "Asia/Seoul": "kst|korea|korean|한국|busan|부산|incheon|인천|daegu|대구|daejeon|대전|gwangju|광주|ulsan|울산"
    "|suwon|수원|sejong|세종|jeju|제주|pohang|포항|pangyo|판교",
    "Asia/Tokyo": "jst|osaka|오사카|kyoto|교토|fukuoka|후쿠오카|東京",
    "Asia/Singapore": "sgt",
    "Asia/Shanghai": "china|중국|beijing|베이징|북경|상해|shenzhen|北京",
    "Asia/Kolkata": "mumbai|뭄바이|delhi|new delhi|뉴델리|bangalore|bengaluru",
    "Asia/Bangkok": "hanoi|하노이",
    "Asia/Dubai": "abu dhabi|uae",
    "America/New_York": "est|edt|et|eastern|us eastern|동부|미국 동부|nyc|boston|보스턴|atlanta|miami|washington dc",
    "America/Chicago": "cdt|ct|central|us central|중부|미국 중부|austin|dallas|houston",
    "America/Denver": "mst|mdt|mt|mountain|산지",
    "America/Los_Angeles": "pst|pdt|pt|pacific|태평양|미국 서부|california|캘리포니아|la|엘에이|sf|san francisco"
    "|샌프란시스코|seattle|시애틀",
    "America/Phoenix": "arizona",
    "America/Anchorage": "akst|akdt|alaska",
    "America/Bogota": "cot",
    "America/Sao_Paulo": "brt|brasilia",
    "Europe/Berlin": "cest|central european|munich|münchen|뮌헨|frankfurt|프랑크푸르트|hamburg",
    "Europe/London": "uk|british|england|scotland|edinburgh",
    "Europe/Madrid": "barcelona|바르셀로나",
    "Europe/Athens": "eest|eastern european",
    "Australia/Sydney": "aest|aedt",
    "Pacific/Auckland": "nzst|nzdt|wellington",
    "Pacific/Honolulu": "hst|hawaii|하와이",
    "UTC": "z|coordinated universal|협정 세계시",
}
_AMBIGUOUS = {
    "cst": ["America/Chicago", "Asia/Shanghai"],
    "ist": ["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"],
    "bst": ["Europe/London", "Asia/Dhaka"],
    "georgia": ["America/New_York", "Asia/Tbilisi"],
}


@lru_cache(256)
def read_zone(name: str) -> ZoneInfo:
    """The zone that a name certainly means. A name that could mean several is refused, with those to choose from."""
    fitting = zones_named(name)
    if len(fitting) == 1:
        return ZoneInfo(fitting[0])
    if fitting:
        raise BadInput("settings.ambiguous_zone", name=name, zones=fitting[:6])
    raise BadInput("settings.bad_zone", name=name, nearest=_misspelt(name))


def zones_named(name: str) -> list[str]:
    """The zones that a name can mean, one for each way of keeping time."""
    name = unicodedata.normalize("NFKC", name).replace("−", "-").strip()
    if name == "UTC" or (name.startswith((*AREAS, "Etc/")) and _is_zone(name)):
        return [name]
    word = _fold(_FILLER.sub("", name.lower()))
    if other := _other_names().get(word):
        return other
    if key := _database().get(name.lower().replace(" ", "_")):
        return [key]
    if offset := _OFFSET.fullmatch(name):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)) * (-1 if offset[1] == "-" else 1)
        fitting = _distinct(key for key in (*_OTHER_NAMES, *_country_zones()) if ahead in _offsets(key))
        return fitting if ahead else ["UTC"]
    area, _, place = name.rpartition("/")
    return [key for key in _places().get(_fold(place) if area else word, []) if _is_in(key, area)]


def suggest_zones(typed: str) -> list[str]:
    """Zones for a name that is still being typed, those that it already means first."""
    word = _fold(typed)
    begun = (key for place, keys in _places().items() if place.startswith(word) for key in keys)
    within = (key for key in _database().values() if key.startswith(AREAS) and word in _fold(key))
    return list(dict.fromkeys([*zones_named(typed), *begun, *within])) if word else []


def _misspelt(name: str) -> str:
    """The zone of a place that is one slip away. Anything farther is as likely another place: Portland, Poland."""
    area, _, place = name.strip().rpartition("/")
    word = _fold(place)
    alike = [each for each in _places() if abs(len(each) - len(word)) <= 1 and each[:1] == word[:1] and len(each) > 4]
    near = (_places()[each] for each in get_close_matches(word, alike, cutoff=0.8))
    return next((keys[0] for keys in near if len(keys) == 1 and _is_in(keys[0], area)), "")


def _is_in(key: str, area: str) -> bool:
    """Whether a zone fits the area or country before a slash. `America/Paris` and `Canada/London` are not in Europe."""
    stated = area.partition("/")[0].title() + "/"
    if stated in AREAS:
        return key.startswith(stated)
    country = _places().get(_fold(stated))
    return not country or _offsets(key) in map(_offsets, country)


def _is_zone(key: str) -> bool:
    """Whether the key names a zone, found without listing the whole zone database."""
    try:
        return key.partition("/")[2][:1].isupper() and bool(ZoneInfo(key))
    except (LookupError, ValueError, OSError):
        return False


def _fold(name: str) -> str:
    """The name without case, accents, spaces or signs, but for those of an offset."""
    return re.sub(r"[^\w+-]|_|-(?!\d)", "", unicodedata.normalize("NFKD", name.casefold()))


def _offsets(key: str) -> tuple[timedelta | None, ...]:
    return tuple(datetime(_RULES_YEAR, month, 15, tzinfo=ZoneInfo(key)).utcoffset() for month in (1, 7))


def _distinct(keys: Iterable[str]) -> list[str]:
    first: dict[object, str] = {}
    for key in keys:
        first.setdefault(_offsets(key), key)
    return list(first.values())


@cache
def _database() -> dict[str, str]:
    return {key.lower(): key for key in sorted(available_timezones() - {"localtime", "Factory"})}


@cache
def _other_names() -> dict[str, list[str]]:
    return {_fold(name): [key] for key, names in _OTHER_NAMES.items() for name in names.split("|")} | _AMBIGUOUS


def _country_zones(country: str = "") -> list[str]:
    """The zones of one country, or of all; the best known first."""
    zones = [key for key, where in get_global("zone_territories").items() if country in ("", where)]
    known = [key for key in zones if key.startswith(AREAS) and key.lower() in _database()]
    return sorted(known, key=lambda key: key not in _OTHER_NAMES)


@cache
def _places() -> dict[str, list[str]]:
    """The zones of cities and countries, by their English and Korean names."""
    places: dict[str, list[str]] = {}
    for locale in (Locale("en"), Locale("ko")):
        for country, name in locale.territories.items():
            if country.isalpha() and (zones := _distinct(_country_zones(country))):
                places[_fold(name)] = zones
        for key, names in locale.time_zones.items():
            if "city" in names and key.lower() in _database():
                places[_fold(names["city"])] = [key]
    for key in sorted(_database().values(), key=len, reverse=True):
        if key.startswith(AREAS) and not key.endswith(("/North", "/South", "/West", "/Center")):
            places[_fold(key.rpartition("/")[2])] = [key]
    return places | dict.fromkeys(("us", "usa"), places["unitedstates"]) | _other_names()

"""Weather from Open-Meteo."""

import re
from datetime import date
from functools import lru_cache

from msgspec import Struct

from iris_voice.sdk import Context, IrisError, Risk, fetch_json, function, local_country, unaccented, words

MAX_DAYS = 16
MAX_PLACE_CHARS = 200
_SKIES = {
    0: "clear", 1: "mostly clear", 2: "partly cloudy", 3: "overcast", 45: "fog", 48: "freezing fog",
    51: "light drizzle", 53: "drizzle", 55: "heavy drizzle", 56: "freezing drizzle", 57: "freezing drizzle",
    61: "light rain", 63: "rain", 65: "heavy rain", 66: "freezing rain", 67: "heavy freezing rain",
    71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains", 80: "light showers", 81: "showers",
    82: "violent showers", 85: "snow showers", 86: "heavy snow showers", 95: "thunderstorm",
    96: "thunderstorm with hail", 99: "thunderstorm with heavy hail",
}  # fmt: skip
_ABBREVIATIONS = """
al alabama, ak alaska, az arizona, ar arkansas, ca california, co colorado, ct connecticut, de delaware,
dc district of columbia, dc washington dc, fl florida, ga georgia, hi hawaii, id idaho, il illinois,
in indiana, ia iowa, ks kansas, ky kentucky, la louisiana, me maine, md maryland, ma massachusetts,
mi michigan, mn minnesota, ms mississippi, mo missouri, mt montana, ne nebraska, nv nevada, nh new hampshire,
nj new jersey, nm new mexico, ny new york, nc north carolina, nd north dakota, oh ohio, ok oklahoma,
or oregon, pa pennsylvania, ri rhode island, sc south carolina, sd south dakota, tn tennessee, tx texas,
ut utah, vt vermont, va virginia, wa washington, wv west virginia, wi wisconsin, wy wyoming, ab alberta,
bc british columbia, mb manitoba, nb new brunswick, nl newfoundland and labrador, ns nova scotia, on ontario,
pe prince edward island, qc quebec, sk saskatchewan, yt yukon, nsw new south wales, vic victoria,
qld queensland, wa western australia, sa south australia, tas tasmania, nt northern territory,
act australian capital territory, usa united states, america united states, uk united kingdom,
britain united kingdom, uae united arab emirates
"""
_Number = float | None


class _Place(Struct, frozen=True):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    admin2: str = ""
    country: str = ""
    country_code: str = ""
    postcodes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))

    def lies_in(self, region: str) -> bool:
        names = {_key(name) for name in (self.admin1, self.admin2, self.country, self.country_code)}
        pairs = (pair.strip().partition(" ") for pair in _ABBREVIATIONS.split(","))
        return _key(region) in names | {short for short, _, full in pairs if full in names}


class _Places(Struct):
    results: tuple[_Place, ...] = ()


class _Now(Struct):
    temperature_2m: float
    apparent_temperature: _Number = None
    relative_humidity_2m: _Number = None
    wind_speed_10m: _Number = None
    weather_code: int | None = None


class _Days(Struct):
    time: tuple[date, ...] = ()
    temperature_2m_max: tuple[_Number, ...] = ()
    temperature_2m_min: tuple[_Number, ...] = ()
    precipitation_sum: tuple[_Number, ...] = ()
    precipitation_probability_max: tuple[_Number, ...] = ()
    weather_code: tuple[int | None, ...] = ()


class _Report(Struct):
    current: _Now | None = None
    daily: _Days | None = None


def _key(name: str) -> str:
    return " ".join(words(unaccented(name).replace(".", ""))).removeprefix("the ")


def _readings(text: str) -> list[tuple[str, list[str]]]:
    """Each way to split a place into its name and the regions around it, likeliest first."""
    parts = [part.strip() for part in re.sub(r"\b(\d{5})-\d{4}\b", r"\1", text).split(",") if part.strip()]
    if not parts:
        return []
    name, *regions = parts
    if regions:
        return [(name, [re.sub(r"\s*\b\d{4,}$", "", region) for region in regions])]
    pieces = name.split()
    cuts = [cut for cut in (1, 2) if cut < len(pieces)]
    return [(name, []), *((" ".join(pieces[:-cut]), [" ".join(pieces[-cut:])]) for cut in cuts)]


@lru_cache(maxsize=64)
def _locate(url: str, text: str) -> list[_Place]:
    """The best match and its namesakes. A region that matches nothing is an error, never another town."""
    elsewhere: list[_Place] = []
    for name, regions in _readings(text):
        asked: dict[str, str | float] = {"name": name, "count": 100}
        places = fetch_json("The place search", url, "/v1/search", _Places, params=asked).results
        inside = [place for place in places if all(map(place.lies_in, filter(None, regions)))]
        if inside:
            # The service also knows other names for a place, so its first answer outranks a literal match.
            namesakes = [p for p in inside if _key(p.name) == _key(inside[0].name) or name in p.postcodes]
            # Countries share postcodes: 10115 is in both New York and Berlin.
            coded = [place for place in namesakes if name in place.postcodes]
            local = [place for place in coded if place.country_code == local_country()]
            return list(dict.fromkeys([*local, *coded, *namesakes]))
        elsewhere += places
    known = "; ".join(place.label for place in elsewhere[:3])
    raise IrisError(f"I can't find a place called {text}." + (f" I found: {known}." if known else ""))


def _named(ctx: Context, place: str) -> str:
    if len(place) > MAX_PLACE_CHARS:
        raise IrisError(f"That is longer than the limit of {MAX_PLACE_CHARS} characters for a place.")
    if _key(place) not in ("", "home", "here"):
        return place
    if not ctx.sender.is_owner:
        raise IrisError("Say which place.")
    if not ctx.settings.functions.home:
        raise IrisError("Say which place, or set home under [functions] in config.toml.")
    return ctx.settings.functions.home


def _report(ctx: Context, place: str, days: int) -> tuple[dict[str, object], _Report]:
    settings = ctx.settings.functions
    found, *others = _locate(settings.geocoding_url, _named(ctx, place))
    imperial = settings.units == "imperial" if settings.units else found.country_code == "US"
    asked: dict[str, str | float] = {
        "latitude": found.latitude,
        "longitude": found.longitude,
        "timezone": "auto",
        "forecast_days": days,
        "current": ",".join(_Now.__struct_fields__),
        "daily": ",".join(_Days.__struct_fields__[1:]),
    }
    if imperial:
        asked |= {"temperature_unit": "fahrenheit", "wind_speed_unit": "mph", "precipitation_unit": "inch"}
    about: dict[str, object] = {"place": found.label, "units": "°F, mph, in" if imperial else "°C, km/h, mm"}
    if others:
        about["other_matches"] = [other.label for other in others[:3]]
    return about, fetch_json(
        "The weather service", settings.weather_url, "/v1/forecast", _Report, params=asked
    )


def _sky(code: int | None) -> str | None:
    return None if code is None else _SKIES.get(code)


def _days(report: _Report) -> list[dict[str, object]]:
    daily = report.daily or _Days()
    columns = {
        "sky": tuple(map(_sky, daily.weather_code)),
        "high": daily.temperature_2m_max,
        "low": daily.temperature_2m_min,
        "precipitation": daily.precipitation_sum,
        "precipitation_percent": daily.precipitation_probability_max,
    }
    return [
        {"day": f"{day:%A %Y-%m-%d}"} | {key: each[n] for key, each in columns.items() if n < len(each)}
        for n, day in enumerate(daily.time)
    ]


@function(public=True, risk=Risk.NETWORK)
def get_weather(ctx: Context, place: str = "") -> dict[str, object]:
    """Weather now and today, for "town, region" or a postcode. No place means home."""
    about, report = _report(ctx, place, 1)
    if (now := report.current) is None:
        raise IrisError(f"The weather service has no report for {about['place']}.")
    return about | {
        "sky": _sky(now.weather_code),
        "temperature": now.temperature_2m,
        "feels_like": now.apparent_temperature,
        "humidity_percent": now.relative_humidity_2m,
        "wind": now.wind_speed_10m,
        "today": next(iter(_days(report)), None),
    }


@function(public=True, risk=Risk.NETWORK)
def get_forecast(ctx: Context, place: str = "", days: int = 7) -> dict[str, object]:
    """Daily forecast, starting today."""
    if not 1 <= days <= MAX_DAYS:
        raise IrisError(f"A forecast covers 1 to {MAX_DAYS} days.")
    about, report = _report(ctx, place, days)
    if not (forecast := _days(report)):
        raise IrisError(f"The weather service has no forecast for {about['place']}.")
    return about | {"days": forecast}

"""The currencies of ISO 4217, with their minor units and the signs that their own users write."""

from __future__ import annotations

from functools import cache

# As listed on 2026-01-01, with the withdrawn ANG and BGN. Codes that have no minor unit, such as XAU, are left out.
_CODES = """
AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD CDF CHE CHF
CHW CLF CLP CNY COP COU CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL
HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD
MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF
SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU
UYW UZS VED VES VND VUV WST XAD XAF XCD XCG XOF XPF YER ZAR ZMW ZWG
"""
_PLACES = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_SYMBOLS = {
    "$": "USD ARS AUD CAD CLP COP MXN NZD SGD",
    "£": "GBP FKP GIP SHP",
    "¥": "JPY CNY",
    "€": "EUR",
    "₹": "INR",
    "₩": "KRW KPW",
    "₪": "ILS",
    "₦": "NGN",
    "₱": "PHP",
    "฿": "THB",
    "₺": "TRY",
    "₴": "UAH",
    "₫": "VND",
    "₽": "RUB",
    "₸": "KZT",
    "₾": "GEL",
    "₡": "CRC",
    "R$": "BRL",
    "HK$": "HKD",
    "NT$": "TWD",
    "R": "ZAR",
    "RM": "MYR",
    "Rp": "IDR",
}
_WITH_DECIMAL_POINT = "USD AUD CNY GBP HKD ILS INR JPY KRW MXN MYR NGN NZD PHP SGD THB TWD"


def codes() -> list[str]:
    return _CODES.split()


@cache
def minor_places(code: str) -> int:
    """The decimal places of its minor unit: 2 for cents."""
    return next((places for places, listed in _PLACES.items() if code in listed), 2)


@cache
def symbol(code: str) -> str:
    """Its sign, or else its code."""
    return next((sign for sign, listed in _SYMBOLS.items() if code in listed), code)


def groups_with_comma(code: str) -> bool:
    """Whether its users write a decimal point, so that 1,200 can only be a thousand and two hundred."""
    return code in _WITH_DECIMAL_POINT

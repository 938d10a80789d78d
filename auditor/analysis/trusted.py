"""What a list of trusted proxies amounts to."""

from typing import Literal

from msgspec import Struct

from auditor.analysis.addresses import covers_everyone, crashes
from auditor.model.application import Application
from auditor.model.effects import AddressOverwrite
from auditor.model.proxies import Header, Proxies, Proxy, Trust
from auditor.networks import PRIVATE_RANGES, Network, networks

ADDRESS_HEADERS = Header.FOR | Header.FORWARDED
CALLER = "REMOTE_ADDR"
UNSPECIFIED = ("0.0.0.0", "::")  # single addresses from which nobody connects
PRIVATE_KEYWORDS = ("PRIVATE_SUBNETS", "private_ranges")

Summary = Literal["nobody", "listed", "everyone", "unknown"]


class TrustedEntry(Struct, frozen=True):
    proxy: Proxy
    ranges: tuple[Network, ...]


class Trusted(Struct, frozen=True):
    trust: Trust
    entries: tuple[TrustedEntry, ...]

    @classmethod
    def of(cls, trust: Trust, private_keywords: bool) -> "Trusted":
        def ranges(text: str | None) -> tuple[Network, ...]:
            if text is None or text == CALLER or text in UNSPECIFIED:
                return ()
            return networks(PRIVATE_RANGES if private_keywords and text in PRIVATE_KEYWORDS else (text,))

        return cls(trust, tuple(TrustedEntry(proxy, ranges(proxy.text)) for proxy in trust.proxies))

    @property
    def ranges(self) -> tuple[Network, ...]:
        return tuple(found for entry in self.entries for found in entry.ranges)

    @property
    def caller(self) -> bool:
        """Whoever connects is trusted."""
        return any(entry.proxy.text == CALLER for entry in self.entries)

    @property
    def every_hop(self) -> bool:
        """Any address is trusted, wherever it stands in the chain."""
        return covers_everyone(self.ranges)

    @property
    def everyone(self) -> bool:
        return self.caller or self.every_hop

    @property
    def anyone(self) -> bool:
        return self.caller or bool(self.ranges)

    @property
    def useless(self) -> tuple[Proxy, ...]:
        """Entries that match no address, or crash. A blank one is how an empty variable splits, and is left out."""
        return tuple(e.proxy for e in self.entries if not e.ranges and e.proxy.text not in (CALLER, ""))

    @property
    def crashing(self) -> tuple[Proxy, ...]:
        return tuple(proxy for proxy in self.useless if crashes(proxy.text))

    @property
    def summary(self) -> Summary:
        if self.everyone:
            return "everyone"
        if self.trust.unknown:
            return "unknown"
        return "listed" if self.anyone else "nobody"


def trusted_lists(proxies: Proxies) -> tuple[Trusted, ...]:
    return tuple(Trusted.of(trust, proxies.private_keywords) for trust in proxies.trusts)


def proxy_trust(proxies: Proxies) -> Summary:
    """Who may report a client's address, in one word. Branches that disagree make it unknown."""
    summaries: set[Summary] = {
        trusted.summary if trusted.trust.headers & ADDRESS_HEADERS else "nobody" for trusted in trusted_lists(proxies)
    }
    return summaries.pop() if len(summaries) == 1 else "unknown"


def effective_overwrites(app: Application) -> tuple[AddressOverwrite, ...]:
    """A rewritten X-Forwarded-For is idle when nobody is trusted, and adds nothing when everyone is."""
    by_list = proxy_trust(app.proxies) == "listed"
    return tuple(each for each in app.address_overwrites if by_list or not each.through_proxy)

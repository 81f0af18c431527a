"""Wikidata, or any other Wikibase, through `wbsearchentities` and `wbgetentities`."""

import os
import re
import weakref
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from linkwright.core.entity import Entity
from linkwright.core.errors import LinkwrightError, require_positive
from linkwright.core.source import EntitySource
from linkwright.core.system.files import PathLike
from linkwright.core.system.progress import track
from linkwright.core.system.replies import ReplyCache
from linkwright.core.system.retries import Retries, TransientError, is_transient, retry_after
from linkwright.formats.graphs.iris import WIKIDATA, is_iri

_API = "https://www.wikidata.org/w/api.php"
_MOST_AT_ONCE = 50  # the API's limit, on ids in a request and on hits in a page
_LONGEST_QUERY = 250  # no label or alias is longer
_ANY_LANGUAGE = "mul"  # holds the names that are the same in many languages
_ID = re.compile(r"(?:wd:|https?://\S+[/:])?([QP][1-9][0-9]{0,9})", re.IGNORECASE)
_WIKIMEDIA = re.compile(r"https?://([\w.-]+\.)?wiki[dm]\w+\.org[:/]", re.IGNORECASE)
_CONTACT = re.compile(r"\w@\w|https?://\w|User:\w")
_QUERY_SERVICE = re.compile("queryservice|wdqs", re.IGNORECASE)
_BUSY = ("maxlag", "ratelimited", "readonly", "internal_api_error")


class WikidataEntitySource(EntitySource):
    """Searches Wikidata's items by label and alias. Requests go one at a time.

    Args:
        languages: Codes, in order of preference. Each is searched, and gives names.
        user_agent: Your project and an address, which Wikimedia's policy demands. By default
            `$LINKWRIGHT_USER_AGENT`.
        url: The `api.php` to ask. By default `$LINKWRIGHT_WIKIDATA_URL`, or else Wikidata's.
        maxlag: Wait while the databases lag by more than these seconds; `None` never does.
        cache: Whether to keep replies on disk, or the folder for them.
        cache_days: How long a kept reply counts.
        timeout: Seconds to wait for a reply.
        retries: How to try again when the service is busy or out of reach.
    """

    task = "el"

    def __init__(
        self,
        languages: str | Sequence[str] = "en",
        *,
        user_agent: str | None = None,
        url: str | None = None,
        maxlag: int | None = 5,
        cache: bool | PathLike = True,
        cache_days: float = 30,
        timeout: float = 30,
        retries: Retries | None = None,
    ) -> None:
        import httpx

        codes = languages.split(",") if isinstance(languages, str) else languages
        self.languages = list(dict.fromkeys(code.strip().lower() for code in codes))
        if not codes or not all(re.fullmatch(r"[a-z]+(-[a-z0-9]+)*", c) for c in self.languages):
            raise LinkwrightError(f"expected language codes such as en,fr, not {languages!r}")
        self.url = url or os.environ.get("LINKWRIGHT_WIKIDATA_URL") or _API
        if not re.match(r"https?://[^/]", self.url):
            raise LinkwrightError(f"expected the http or https address of an API, not {self.url!r}")
        agent = user_agent or os.environ.get("LINKWRIGHT_USER_AGENT", "")
        if not (agent.isascii() and agent.isprintable()):
            raise LinkwrightError(f"a user agent must be one line of ASCII, not {agent!r}")
        self._lacks_contact = bool(_WIKIMEDIA.match(self.url)) and not _CONTACT.search(agent)
        agent = f"{agent} Linkwright/{version('linkwright')} httpx/{httpx.__version__}".strip()
        self._client = httpx.Client(
            headers={"User-Agent": agent}, timeout=timeout, follow_redirects=True
        )
        weakref.finalize(self, self._client.close)
        self._common = {"format": "json"} | ({} if maxlag is None else {"maxlag": str(maxlag)})
        self._retries = retries or Retries()
        folder = None if isinstance(cache, bool) else cache
        self._cache = ReplyCache("wikidata", folder, cache_days * 86_400) if cache else None
        self._namespace: str | None = None

    @property
    def prefixes(self) -> Mapping[str, str]:
        """Ids are bare, under the address that the service's hits give, or else Wikidata's."""
        stored = self._namespace or (self._cache and self._cache.get([self.url, "namespace"]))
        return {"": stored or WIKIDATA}

    def search(self, query: str, top_k: int = 10) -> list[Entity]:
        return self.search_batch([query], top_k)[0]

    def search_batch(self, queries: Sequence[str], top_k: int = 10) -> list[list[Entity]]:
        """Search for each distinct query, then fetch all their hits together."""
        require_positive("top_k", top_k)
        tidy = [" ".join(query.split()) for query in queries]
        distinct = list(dict.fromkeys(tidy))
        hits = {query: self._hits(query, top_k) for query in track(distinct, "Searching Wikidata")}
        entities = self._entities(id_ for ids in hits.values() for id_ in ids)
        found = ([entities[id_] for id_ in hits[query] if id_ in entities] for query in tidy)
        return [list({entity.id: entity for entity in each}.values()) for each in found]

    def get(self, id: str) -> Entity | None:
        """Return the entity of an id or its IRI. A merged item gives the one that it became."""
        return self.get_batch([id])[0]

    def get_batch(self, ids: Sequence[str]) -> list[Entity | None]:
        """Return what `get` would for each id, asking for 50 at a time."""
        plain = [found[1].upper() if (found := _ID.fullmatch(id_.strip())) else "" for id_ in ids]
        entities = self._entities(filter(None, plain))
        return [entities.get(id_) for id_ in plain]

    def _hits(self, query: str, top_k: int) -> list[str]:
        if not 0 < len(query) <= _LONGEST_QUERY:
            return []
        lists = [self._search(query, language, top_k) for language in self.languages]
        # The languages take turns, so that the first cannot crowd out the others.
        turns = (id_ for rank in range(top_k) for ids in lists for id_ in ids[rank : rank + 1])
        return list(dict.fromkeys(turns))[:top_k]

    def _search(self, query: str, language: str, top_k: int) -> list[str]:
        key = [self.url, "search", query, language, top_k]
        if self._cache and (stored := self._cache.get(key)) is not None:
            return list(stored)
        ids: list[str] = []
        asked = {"search": query, "language": language, "uselang": language, "type": "item"}
        while len(ids) < top_k:
            page = {"limit": str(min(top_k - len(ids), _MOST_AT_ONCE)), "continue": str(len(ids))}
            reply = self._ask("wbsearchentities", asked | page)
            try:
                ids += [str(hit["id"]) for hit in reply["search"]]
                for hit in reply["search"][:1]:
                    self._note_namespace(str(hit.get("concepturi", "")).removesuffix(hit["id"]))
            except (KeyError, TypeError) as error:
                raise self._unexpected(reply) from error
            if not reply["search"] or "search-continue" not in reply:
                break
        if self._cache:
            self._cache.put((key, ids))
        return ids

    def _note_namespace(self, namespace: str) -> None:
        if namespace != self._namespace and is_iri(namespace):
            self._namespace = namespace
            if self._cache:
                self._cache.put(([self.url, "namespace"], namespace))

    def _entities(self, ids: Iterable[str]) -> dict[str, Entity]:
        # Each entity is cached alone, so that another batch can use it. A missing one is `{}`.
        keys = {id_: [self.url, "entity", id_, self.languages] for id_ in ids}
        records = {id_: self._cache and self._cache.get(key) for id_, key in keys.items()}
        wanted = [id_ for id_, record in records.items() if record is None]
        for start in track(range(0, len(wanted), _MOST_AT_ONCE), "Reading Wikidata"):
            fetched = self._fetch(wanted[start : start + _MOST_AT_ONCE])
            records |= fetched
            if self._cache:
                self._cache.put(*((keys[id_], record) for id_, record in fetched.items()))
        return {id_: _entity(record) for id_, record in records.items() if record}

    def _fetch(self, ids: list[str]) -> dict[str, dict[str, Any]]:
        languages = list(dict.fromkeys([*self.languages, _ANY_LANGUAGE]))
        asked = {
            "props": "labels|aliases|descriptions|sitelinks",
            "languages": "|".join(languages),
            "languagefallback": "1",
            "redirects": "yes",
        }
        records: dict[str, dict[str, Any]] = {id_: {} for id_ in ids}
        waiting = list(ids)
        while waiting:
            reply = self._ask("wbgetentities", asked | {"ids": "|".join(waiting)})
            try:
                if "error" in reply:  # one id that never existed fails the whole request
                    waiting.remove(reply["error"]["id"])
                    continue
                for key, item in reply["entities"].items():
                    record = {} if "missing" in item else _record(item, languages)
                    names = {key, item.get("id"), item.get("redirects", {}).get("from")}
                    records |= dict.fromkeys(names & records.keys(), record)
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise self._unexpected(reply) from error
            break
        return records

    def _ask(self, action: str, parameters: dict[str, str]) -> dict[str, Any]:
        if self._lacks_contact:  # not sooner, so that a cached job needs none
            raise LinkwrightError(
                "Wikimedia wants a way to reach whoever uses its API: set LINKWRIGHT_USER_AGENT "
                "to your project and an e-mail or web address, as in 'Atlas (me@example.org)'"
            )
        return self._retries.call(lambda: self._try({"action": action} | parameters))

    def _try(self, parameters: dict[str, str]) -> dict[str, Any]:
        import httpx

        try:
            response = self._client.get(self.url, params=parameters | self._common)
        except httpx.TransportError as error:
            raise TransientError(f"cannot reach {self.url}: {error}") from error
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise LinkwrightError(f"cannot ask {self.url}: {error}") from error
        status, wait = response.status_code, retry_after(response.headers)
        if is_transient(status):
            raise TransientError(f"{self.url} answered with status {status}", wait)
        if status != 200:
            hint = "; name yourself in LINKWRIGHT_USER_AGENT" if status == 403 else ""
            raise LinkwrightError(f"{self.url} answered with status {status}{hint}")
        try:
            reply = dict(response.json())
            problem = dict(reply.get("error", {}))
        except (TypeError, ValueError) as error:
            raise self._unexpected(response.text) from error
        # The API's own errors come with status 200.
        code, info = str(problem.get("code", "")), " ".join(str(problem.get("info", "")).split())
        if code == "maxlag" and _QUERY_SERVICE.search(str(problem)) and "maxlag" in self._common:
            # That lag is there to slow edits, and can last for hours. We neither edit nor use the
            # query service, and MediaWiki's manual lets a task that someone waits for omit maxlag.
            del self._common["maxlag"]
            return self._try(parameters)
        if code.startswith(_BUSY):
            raise TransientError(f"{self.url} is busy ({code}): {info}", wait)
        if problem and code != "no-such-entity":
            raise LinkwrightError(f"{self.url} refused the request ({code}): {info}")
        return reply

    def _unexpected(self, reply: object) -> LinkwrightError:
        return LinkwrightError(f"{self.url} does not answer as a Wikibase API: {reply!r:.80}")


def wikidata_languages(target: str | Path) -> str | None:
    """Return the languages of the target `wikidata` or `wikidata:fr,en`, if no file is so named."""
    name, _, languages = str(target).partition(":")
    return (languages or "en") if name == "wikidata" and not Path(target).exists() else None


def _record(item: dict[str, Any], languages: list[str]) -> dict[str, Any]:
    """Keep what an entity is made of. The API writes an empty mapping as `[]`."""

    def terms(part: str) -> list[Any]:
        given = item.get(part) or {}
        return [given[language] for language in languages if language in given]

    def tagged(terms: Iterable[dict[str, str]]) -> list[tuple[str, str]]:
        return list(dict.fromkeys((term["value"], term["language"]) for term in terms))

    return {
        "id": item["id"],
        "labels": tagged([*terms("labels"), *(a for each in terms("aliases") for a in each)]),
        "descriptions": tagged(terms("descriptions")),
        "sitelinks": len(item.get("sitelinks") or ()),
    }


def _entity(record: dict[str, Any]) -> Entity:
    labels, descriptions = ([(t, c) for t, c in record[key]] for key in ("labels", "descriptions"))
    prior = {"prior": record["sitelinks"]}
    return Entity(record["id"], labels, next(iter(descriptions), None), properties=prior)

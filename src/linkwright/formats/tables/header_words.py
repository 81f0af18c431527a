"""The words that people use in headers, in lower case and without accents."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\d_A-Z]+|[A-Z]|\d+")


def _set(words: str) -> frozenset[str]:
    return frozenset(unicodedata.normalize("NFKD", words).split())


OWN_ID = _set("id identifier uri iri curie uid uuid guid recid recordid rowid uniqueid entityid")
ID = OWN_ID | _set("key sku pk qid cui identifiant identificador kennung 编号 ид")
WEAK_ID = _set("code no nr num number nummer numero ref reference url codigo codice index код")
FOREIGN = _set("parent category cat type group cluster class owner country status tax foreign fk")
NAME = _set(
    """name names label labels title fullname preflabel displayname lemma headword term
    nom titre libelle intitule designation denomination nombre titulo denominacion nome titolo
    titel bezeichnung naam namn navn nimi nazwa tytul nazev nev isim название наименование имя
    名称 名稱 名前 姓名 标题 氏名 商品名 이름"""
)
NAMED_THING = _set(
    """product company organization organisation business restaurant customer item entity person
    firma produkt artikel produit entreprise producto empresa mention word"""
)
NOT_ITS_NAME = FOREIGN | _set(
    """file user host domain street city state county region brand manufacturer vendor venue job
    contact author publisher first last middle given family maiden"""
)
ALIASES = _set(
    """alias aliases synonym synonyms synonyme synonymes sinonimos aka altlabel altlabels altname
    altnames alternatenames alternatename alternativenames alternativename othernames"""
)
GIVEN_NAME = _set("firstname givenname forename fname first given vorname prenom voornaam nombre")
MIDDLE_NAME = _set("middlename middlenames middle middleinitial")
FAMILY_NAME = _set(
    """lastname surname familyname lname last family nachname familienname achternaam apellido
    apellidos cognome sobrenome nomdefamille"""
)
DESCRIPTION = _set(
    """description desc descr definition gloss abstract summary beschreibung descripcion
    descrizione descricao omschrijving beschrijving opis описание 描述 説明"""
)
# Evidence for linking, even where every row has its own value.
ATTRIBUTE = _set(
    """year price cost amount total date time dob birth born age phone telephone tel mobile fax zip
    zipcode postal postcode email mail model mpn part isbn issn ean upc gtin doi ssn lat latitude
    lon lng longitude weight size count quantity qty population score rank address street house
    counts preis prix precio jahr annee datum plz telefon start end"""
)
_KNOWN = ID | NAME | ALIASES | GIVEN_NAME | FAMILY_NAME | DESCRIPTION | ATTRIBUTE


@lru_cache(maxsize=4096)
def header_words(header: str) -> tuple[str, ...]:
    """Split a header at punctuation, digits and changes of case.

    >>> header_words("idDBLP"), header_words("Prénom_2")
    (('id', 'dblp'), ('prenom', '2'))
    """
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", header[:200]))
    return tuple(word.lower() for word in _WORD.findall(plain))


def header_key(header: str) -> str:
    """Return a header without its case, accents and punctuation."""
    return "".join(header_words(header))


def is_header_word(cell: str | None) -> bool:
    """Tell whether a cell is, as a whole, a usual header."""
    return cell is not None and header_key(cell) in _KNOWN


def shape(cell: str) -> str:
    """Reduce a value to its pattern of letters and digits.

    >>> shape("SKU-0042")
    'a-0'
    """
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell.strip()))

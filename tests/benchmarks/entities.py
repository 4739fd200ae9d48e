"""How well names, accounts and tickers become entities. Each corpus is resolved by a model fitted without it.

python -m training.entities ../shared/data        # first: it fits those models
python -m tests.benchmarks.entities [../shared/data] [--errors]
"""

import csv
import gzip
import re
from collections import Counter, defaultdict

import numpy as np
import yaml

from storyline.entities.keys import name_key
from storyline.entities.profile_names import formal
from storyline.posts.names import Role, fold_name
from tests.benchmarks.accounts import read_legislators
from tests.benchmarks.corpora import parser_for, print_table
from tests.benchmarks.resolver_inputs import held_out_model, ingest_authors, load_input

NOT_WORDS = re.compile(r"@\w+|https?://\S+")
MENTIONS = 3  # of a member's account


def index_by_name(entities):
    """The entities that each folded name, alias or handle leads to."""
    index = defaultdict(set)
    for number, entity in enumerate(entities):
        for text in (entity.name, *entity.aliases, *entity.former_ids, entity.id):
            index[fold_name(text)].add(number)
    return index


def read_roster(data):
    """The spellings of each present member's name, and their official account."""
    folder = data / "accounts" / "legislators"
    people = yaml.load(
        gzip.decompress((folder / "legislators-current.yaml.gz").read_bytes()), yaml.CSafeLoader
    )
    social = yaml.load((folder / "legislators-social-media.yaml").read_bytes(), yaml.CSafeLoader)
    handles = {each["id"]["bioguide"]: each["social"].get("twitter") for each in social}
    for person in people:
        name, handle = person["name"], handles.get(person["id"]["bioguide"])
        spellings = [f"{name[first]} {name['last']}" for first in ("nickname", "first") if first in name]
        if handle:
            yield [name.get("official_full", spellings[0]), *spellings], f"@{handle.casefold()}"


def score_members(data):
    """Counts the members whose full name occurs, and whose account is mentioned, that are joined to it."""
    corpus = load_input(data, "politicians2021")
    resolution = corpus.resolve(model=held_out_model("politicians2021"))
    index, text = (
        index_by_name(resolution.entities),
        " | ".join(f" {fold_name(NOT_WORDS.sub(' x ', each))} " for each in corpus.texts),
    )
    mentions = Counter(each for post in corpus.texts for each in set(re.findall(r"@\w+", post.casefold())))
    missed, eligible, members_in = [], 0, defaultdict(set)
    for spellings, account in read_roster(data):
        keys = [fold_name(each) for each in spellings]
        named = set().union(*(index.get(key, ()) for key in keys))
        for entity in named | index.get(account, set()):
            members_in[entity].add(spellings[0])
        if mentions[account] >= MENTIONS and any(f" {key} " in text for key in keys):
            eligible += 1
            if not named & index.get(account, set()):
                missed.append(f"{spellings[0]} {account}{'' if named else ' (no entity has the name)'}")
    confused = [" = ".join(sorted(each)) for each in members_in.values() if len(each) > 1]
    return [
        ["Members joined to their account", eligible - len(missed), eligible, missed],
        ["Entities with only one member", len(members_in) - len(confused), len(members_in), confused],
    ]


def score_authors(data):
    """Counts the members who are found by name when every author is an id, and a file has the profiles.

    These are the members whom no model was fitted on. Every account writes one post, beside politicians2021.
    """
    members, profiles = read_legislators(data)
    texts = load_input(data, "politicians2021").texts
    writers = np.random.default_rng(0).choice([each.id for each in profiles], len(texts)).tolist()
    posts = (
        {"id_str": str(10**6 + n), "text": text, "user": {"id_str": writer}}
        for n, (text, writer) in enumerate(zip(texts[::4], writers, strict=False))
    )
    corpus = ingest_authors(profiles, posts=posts)
    entities = corpus.resolve("all", model=held_out_model("politicians2021")).entities
    index = defaultdict(set)
    for key, numbers in index_by_name(entities).items():
        index[formal(key)[0] if " " in key else key] |= numbers
    held_out = [member for member in members if member.half(0)]
    missed, parted, foreign = [], [], []
    for member in held_out:
        named = index[formal(name_key(member.name, Role.PERSON))[0]]
        own = [index[account] for account in member.accounts]
        if not any(named & each for each in own):
            missed.append(f"{member.name} {' '.join(sorted(member.accounts))}")
        if len(set().union(*own)) > 1:
            parted.append(member.name)
        if any(
            index[account] & set().union(*own)
            for other in members
            if other != member
            for account in other.accounts
        ):
            foreign.append(member.name)
    return [
        [label, len(held_out) - len(wrong), len(held_out), wrong]
        for label, wrong in (
            ("Authors found by name", missed),
            ("Authors whose accounts are all one entity", parted),
            ("Authors with no other member's account", foreign),
        )
    ]


def find_company_posts(data):
    """Yields each company, its entity or None, the posts that spell it, and the posts of its entity."""
    corpus = load_input(data, "stocks")
    resolution = corpus.resolve(model=held_out_model("stocks"))
    index, posts = index_by_name(resolution.entities), corpus.posts_by_entity(resolution)
    with (data / "accounts" / "companies" / "companies.csv").open() as file:
        companies = list(csv.DictReader(file))
    for company in companies:
        symbol = company["symbol"].partition("-")[0]
        key = name_key(company["company"].replace(".", ""), Role.ORGANISATION)
        key = re.sub(r" (company|group|holdings|international)$", "", key)
        words = r"\W*".join(map(re.escape, key.split()))
        # A name of one word counts only with its capital: Total, Visa.
        name = rf"(?i:#?\b{words}\b)" if " " in key else rf"\b(?:{key.title()}|{key.upper()})\b|(?i:#{key}\b)"
        spelt = re.compile(rf"(?i:(?<!\w){re.escape(symbol)}\b)|(?<![@/])(?:{name})")
        by_ticker = {n for n, each in enumerate(resolution.entities) if symbol in (each.name, *each.aliases)}
        entity = max(index.get(key) or by_ticker, key=lambda n: len(posts.row(n)), default=None)
        spelling = {n for n, text in enumerate(corpus.texts) if spelt.search(text)}
        held = set() if entity is None else set(posts.row(entity).tolist())
        yield (
            company["company"],
            None if entity is None else resolution.entities[entity],
            spelling,
            held,
            bool(index.get(key)),
        )


def score_companies(data):
    companies = list(find_company_posts(data))
    low = [
        f"{company} {len(spelt & held)}/{len(spelt)} as {entity and entity.name}"
        for company, entity, spelt, held, _ in companies
        if len(spelt & held) < 0.85 * len(spelt)
    ]
    unnamed = [
        f"{company} as {entity and entity.name}" for company, entity, _, _, named in companies if not named
    ]
    spelt, held, both = np.sum([(len(a), len(b), len(a & b)) for _, _, a, b, _ in companies], axis=0).tolist()
    extra = [f"{company} {len(b - a)}" for company, _, a, b, _ in companies if len(b - a) > 0.05 * len(b)]
    return [
        ["Posts that spell a company, and are its entity's", both, spelt, []],
        ["Companies whose entity has 85% of those", len(companies) - len(low), len(companies), low],
        [
            "Companies found by name, and not only by ticker",
            len(companies) - len(unnamed),
            len(companies),
            unnamed,
        ],
        ["Posts of those entities that spell the company", both, held, extra],
    ]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--errors", action="store_true", help="list what was missed")
    parser.add_argument("--only", nargs="+", choices=("members", "authors", "companies"))
    options = parser.parse_args()
    scorers = {"members": score_members, "authors": score_authors, "companies": score_companies}
    rows = [row for name in options.only or scorers for row in scorers[name](options.data)]
    print_table(
        ["", "Count", "Share"], [[label, f"{n:,} of {of:,}", f"{n / of:.1%}"] for label, n, of, _ in rows]
    )
    for label, _, _, errors in rows if options.errors else ():
        print(f"Not among '{label}':", "; ".join(errors), end="\n\n")


if __name__ == "__main__":
    main()

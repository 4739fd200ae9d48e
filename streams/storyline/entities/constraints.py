"""What users have settled about names, whatever the model says."""

from typing import NamedTuple

Group = tuple[str, ...]


class Constraints(NamedTuple):
    """What users have settled for the resolver, such as names that must or must not be one entity.

    Each label is a name in any spelling, a `@handle` or a `$TICKER`. No order matters but where stated.

    Entities are a function of the posts and of these, so taking one away restores them exactly.
    """

    must_link: tuple[Group, ...] = ()  # each is one entity, called by its first name that a post has
    cannot_link: tuple[Group, ...] = ()  # the model joins no two of a group, directly or through others
    alone: Group = ()  # taken as written, and joined to nothing by the model
    hidden: Group = ()
    partings: tuple[tuple[str, str], ...] = ()  # cannot-links, oldest first, that retire the second's id
    detached: Group = ()  # former handles that no longer lead to their account

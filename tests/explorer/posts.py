"""A small town. Ada Lund reaches Globex through Bo Chen in March, and through Cy Dorn in September."""

MARKUP_NAME = '<img src=x onerror="document.title=1">Eve'
MARKUP_TEXT = '<script>document.title=1</script> <b>Bo Chen</b> <a href="javascript:alert(1)">met</a> Eve'
TWEET_ID = "593891099434983425"
RELAY = [f"Runner {letter * 3} of the Very Long Distance Relay Association" for letter in "ABCDEFGHIJKLMNO"]


def post(id, day, text, *names, **fields):
    return {
        "id": id,
        "time": f"2031-{day}T12:00Z",
        "author": "gazette",
        "text": text,
        "names": names,
        **fields,
    }


POSTS = [
    post(TWEET_ID, "03-01", "Ada Lund asked Bo Chen to judge the tunnel bids", "Ada Lund", "Bo Chen")
    | {"platform": "twitter"},
    post("a2", "03-02", "Ada Lund defends Bo Chen over the tunnel bids", "Ada Lund", "Bo Chen"),
    post("b1", "03-04", "Globex paid Bo Chen during the tunnel bids", "Bo Chen", "Globex"),
    post("b2", "03-05", "Bo Chen is silent on Globex and the tunnel bids", "Bo Chen", "Globex"),
    post(
        "b3", "03-06", "With the tunnel bids decided, a grateful Globex thanks Bo Chen", "Bo Chen", "Globex"
    ),
    post("c1", "09-01", "Ada Lund dined with Cy Dorn at the regatta", "Ada Lund", "Cy Dorn"),
    post("c2", "09-02", "Cy Dorn of Globex sponsors the regatta", "Cy Dorn", "Globex"),
    post("h1", "05-01", "Fay Gold sings #choir", "Fay Gold", hashtags=["choir"]),
    post("h2", "05-02", "Gus Hale sings too #choir", "Gus Hale", hashtags=["choir"]),
    post(
        "javascript:alert(1)", "06-01", MARKUP_TEXT, MARKUP_NAME, "Ivy Jones", links=["https://ivy.example/a"]
    ),
    post("m2", "06-02", "More from Ivy Jones", "Ivy Jones", links=["https://ivy.example/a"]),
    *(post(f"r{at}", "07-01", f"Leg {at} of the relay", *RELAY[at : at + 2]) for at in range(14)),
    *(
        post(f"w{at}", "08-01", f"Kim Lowe on the weather, part {at}", "Kim Lowe", "Lee Moss")
        for at in range(25)
    ),
]

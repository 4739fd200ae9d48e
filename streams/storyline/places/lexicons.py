"""How people write places, where that differs from a gazetteer. Everything here is folded."""


def _pairs(text: str) -> dict[str, str]:
    return {other.strip(): name for other, name in (pair.split("=") for pair in text.split(","))}


SHORT_FORMS = _pairs("saint=st,sankt=st,fort=ft,mount=mt")

OTHER_NAMES = _pairs(
    """new york=new york city,nyc=new york city,nueva york=new york city,nova york=new york city,
    la=los angeles,sf=san francisco,philly=philadelphia,atl=atlanta,stl=st louis,nola=new orleans,
    vegas=las vegas,dc=washington,cdmx=mexico city,ciudad de mexico=mexico city,mexico df=mexico city,
    rio=rio de janeiro,londres=london,ldn=london,newcastle=newcastle upon tyne,hull=kingston upon hull,
    stoke=stoke on trent,munchen=munich,cologne=koln,nurnberg=nuremberg,frankfurt=frankfurt am main,
    wien=vienna,bruxelles=brussels,roma=rome,milano=milan,napoli=naples,torino=turin,lisboa=lisbon,
    seville=sevilla,den haag=the hague,praha=prague,warszawa=warsaw,москва=moscow,bombay=mumbai,
    bangalore=bengaluru,kiev=kyiv,usa=united states,us=united states,america=united states,
    eeuu=united states,estados unidos=united states,uk=united kingdom,gb=united kingdom,
    reino unido=united kingdom,
    deutschland=germany,alemania=germany,espana=spain,brasil=brazil,italia=italy,schweiz=switzerland,
    osterreich=austria,nederland=netherlands,holland=netherlands,sverige=sweden,norge=norway,
    россия=russia,uae=united arab emirates,nsw=new south wales,qld=queensland,bc=british columbia,
    socal=california,cali=california,herts=hertfordshire,bucks=buckinghamshire,lancs=lancashire,
    notts=nottinghamshire,hants=hampshire,staffs=staffordshire,lincs=lincolnshire,
    yorkshire=north yorkshire,sussex=west sussex,cheshire=cheshire east,ayrshire=south ayrshire,
    lanarkshire=south lanarkshire,highlands=highland"""
)

# Words that may stand beside a place's name and leave it that place.
FILLERS = frozenset(
    """north south east west northern southern eastern western central n s e w ne nw se sw greater near
    northeast northwest southeast southwest
    nr in from the of and via city county co area metro downtown based mostly currently usually
    now sunny beautiful bonnie de en y""".split()  # noqa: SIM905
)

# Names of towns and areas that, on their own, mostly mean something else.
NOT_PLACES = frozenset(
    """earth world home here there everywhere anywhere somewhere nowhere global international universe
    mars moon heaven hell paradise eden hope liberty freedom independence union victory reality europe
    asia africa internet twitter planet man male best bar bay god time of to is as on at the and normal
    university college capital centre center coast west coast east coast island islands valley delta
    north south east west northern southern eastern western central middle along over most much
    northeast northwest southeast southwest green white
    surprise mission enterprise temple imperial federal national republic united""".split()  # noqa: SIM905
)

# Regions with no place in the gazetteer, whose names hold that of a place elsewhere.
UNLISTED = frozenset(
    {"south america", "latin america", "central america", "north america"}
    | {"new england", "upstate new york", "midlands"}
)

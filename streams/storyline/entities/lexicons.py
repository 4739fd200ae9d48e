"""Ordinary words of English, Spanish and Portuguese that bear on names, all folded. None is anyone's name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Said before a person's name without being part of it. Royal and stage titles are part of it.
TITLES = _words("""
    mr mister mrs ms miss dr doctor prof professor sir dame rev reverend president pres prez potus vice vp
    elect former ex pm prime minister chancellor senator sen rep representative cong congressman
    congresswoman gov governor mayor judge speaker secretary sec ag gen sgt lt col capt officer sheriff
    chief coach ceo leader sr sra senor senora senhor senhora dra presidente presidenta ministro ministra
    senador senadora diputado diputada deputado deputada gobernador governador alcalde
    alcaldesa prefeito juez juiz
""")
# What friends and enemies put there instead.
EPITHETS = _words("""
    crooked corrupt lying lyin crazy creepy evil racist killer traitor liberal leftist conservative
    democrat dem republican gop billionaire actor actress rapper singer comedian author journalist
""")
# Before a bare surname these may be all that tells a wife from her husband.
WIVES = _words("mrs ms miss sra senora senhora")
HONOURS = _words("mp msp mep md qc kc obe mbe cbe phd esq")
GENERATIONS = _words("jr junior sr senior ii iii iv filho neto hijo")
ARTICLES = _words("the")
COMPANY_FORMS = _words("inc corp ltd llc plc gmbh")
# An organisation is often named without these.
DESCRIPTORS = _words("party news channel network magazine corporation company government govt")
# The Ministry of X is also the X Ministry.
BODIES = _words("department dept ministry")
# An acronym may skip these.
CONNECTIVES = _words("of the for and on in de del la las los el y e da do das dos para")
# What accounts add to their owner's name.
HANDLE_PREFIXES = ("", "the", "real", "thereal", "official", "iam", "sen", "senator", "rep", "gov", "dr")
HANDLE_SUFFIXES = ("", "official", "oficial", "mp")

# By these an account admits that it is not whom its name says.
IMITATION = _words("parody parodia satire spoof unofficial fake fanpage affiliated tribute")
# A verified account may well use the others of its own work, or of its critics.
PARODY = _words("parody parodia spoof fanpage")
# "The … of Otto Varga" is someone else.
RELATIONS = _words("""
    wife husband spouse partner widow widower married engaged son daughter child father mother dad mom mum
    parent brother sister twin grandson granddaughter grandfather grandmother nephew niece uncle aunt cousin
    law friend fan esposa esposo marido mujer mulher viuda viuva casada casado hijo hija filho filha padre
    madre pai mae hermano hermana irmao irma nieto nieta neto neta
""")
# Descriptions that share only these have nothing in common.
BOILERPLATE = _words("""
    official twitter account feed page tweets tweet retweets views opinions follow news latest updates from
    with that this here your about also more than have proud proudly husband wife father mother former
    welcome personal mine endorsement endorsements
    cuenta conta oficial perfil para sobre
""")
SHORT_TITLES = {"rep": "representative", "sen": "senator", "gov": "governor", "cong": "congress"}

# What posts put beside a name, and a recogniser may take for part of it.
FILLERS = _words("""
    rt mt via breaking watch video videos photo photos pic pics live update updated exclusive report urgent
    alert read listen icymi wow omg lol lmao wtf smh haha hey hi dear thanks thank please pls rip amp vote
    bombshell anti pro says said ultima urgente foto fotos vivo gracias hola obrigado
""")
# A name made only of these is no one's.
GENERIC = (TITLES | FILLERS | HONOURS | GENERATIONS | CONNECTIVES | COMPANY_FORMS | DESCRIPTORS) | _words("""
    a an i q im me my we you your u ur he she it its they this that is are was be to at by or not no yes ok
    just now new top latest today tonight tomorrow yesterday morning night day week here more all
    monday tuesday wednesday thursday friday saturday sunday january february september october november
    december tv radio fake mainstream msm media press story blog tweet retweet follow dm app
    god lord jesus christ allah man
    woman mom mum dad mama papa daddy bro dude baby babe boy girl guys people police cops
    hora noticias dios deus policia gobierno governo jaja jajaja
""")
# These are no one's alone, but can make up a name: State Department.
VAGUE = _words("""
    state states court council team admin administration campaign dept department united real us usa uk
    christian christians muslim muslims jew jews american americans pd white black left right
    liberal conservative union scot scots brit brits congressional presidential federal national
""")

# Too many people have these for one alone to say who is meant.
COMMON_NAMES = _words("""
    aaron adam alan albert alex alexander ali alice amanda amber amy andrea andrew andy angela ann anna anne
    anthony ashley barbara barry becky ben benjamin beth betty bill billy bob bobby brad brandon brian bruce
    carl carol caroline catherine charles charlie chris christine christopher chuck claire colin craig dan
    daniel danny darren dave david dean debbie dennis derek diana diane dick don donald donna doug douglas
    dylan ed eddie edward elizabeth ellen emily emma eric erin frank fred gary george gordon graham greg
    hannah harry heather helen henry ian jack jacob jake james jamie jane janet jason jay jean jeff jeffrey
    jen jennifer jenny jeremy jerry jess jesse jessica jill jim jimmy jo joan joe joel joey john johnny jon
    jonathan joseph josh joshua judy julia julie justin karen kate katie kathy keith kelly ken kenneth kevin
    kim kyle larry laura lauren lee leo liam linda lisa liz louis lucy luke margaret mark martin mary matt
    matthew max megan melissa michael michelle mike mohammed muhammad nancy natalie nathan neil nicholas
    nick nicole oliver pam pat patricia patrick paul pete peter phil philip rachel ralph randy ray rebecca
    richard rick rob robert robin roger ron ronald rose roy ruth ryan sally sam samuel sandra sara sarah scott
    sean sharon simon sophie stephanie stephen steve steven stuart sue susan ted terry thomas tim timothy tina
    todd tom tommy tony tyler victor vincent walter wayne will william zach
    alberto alejandro ana andres angel antonio beatriz bruno camila carlos carmen cristina diego eduardo
    elena enrique felipe fernando francisco gabriel gustavo isabel javier joao jorge jose juan julio lucas
    lucia luis luiz manuel marcelo marcos maria mario marta miguel pablo paula paulo pedro rafael ramon raul
    ricardo roberto rodrigo rosa sergio sofia
    adams allen anderson baker brown campbell clark davies davis evans green hall harris hill jackson johnson
    jones khan king lewis miller moore nelson roberts robinson singh smith taylor thompson walker white
    williams wilson wright young
    alvarez costa diaz fernandez ferreira garcia gomez gonzalez hernandez lopez martinez oliveira pereira
    perez ramirez rodrigues rodriguez sanchez santos silva souza torres
""")

ABBREVIATIONS = dict(
    pair.split(":")
    for pair in _words("""
        assn:association dem:democrat dems:democrats dept:department intl:international lib:liberal
        libs:liberals natl:national univ:university
    """)
) | {"ny": "new york"}

NUMERALS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5"}

# A familiar first name, and the formal one behind it.
FORMAL_NAMES = dict(
    pair.split(":")
    for pair in _words("""
        alex:alexander andy:andrew ben:benjamin bernie:bernard bill:william billy:william bob:robert
        bobby:robert charlie:charles chris:christopher chuck:charles dan:daniel danny:daniel dave:david
        debbie:deborah dick:richard doug:douglas ed:edward eddie:edward fred:frederick greg:gregory
        jeff:jeffrey jim:james jimmy:james joe:joseph jon:jonathan josh:joshua ken:kenneth larry:lawrence
        liz:elizabeth maggie:margaret matt:matthew mike:michael nick:nicholas pete:peter phil:philip
        rick:richard rob:robert ron:ronald sam:samuel steve:stephen sue:susan tim:timothy tom:thomas
        tony:anthony pat:patrick will:william paco:francisco pepe:jose
    """)
)

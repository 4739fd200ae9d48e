"""Ordinary words of English, Spanish and Portuguese that bear on names, all folded. None is anyone's name."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Said before a person's name without being part of it. Royal and stage titles are part of it.
TITLES = _words("""
    mr mister mrs ms miss dr doctor prof professor sir dame rev reverend president pres prez vice vp
    elect former ex pm prime minister chancellor senator sen rep representative cong congressman
    congresswoman gov governor mayor judge speaker secretary sec ag gen sgt lt col capt officer sheriff
    chief coach ceo leader ldr justice chairman chairwoman chair ambassador amb director commissioner
    administrator premier cpl sens reps sr sra senor senora senhor senhora dra presidente presidenta
    ministro ministra senador senadora diputado diputada deputado deputada gobernador governador alcalde
    alcaldesa prefeito juez juiz
""")
# What friends and enemies put there instead.
EPITHETS = _words("""
    crooked corrupt lying lyin crazy creepy evil racist killer traitor liberal leftist conservative
    democrat dem republican gop billionaire actor actress rapper singer comedian author journalist
""")
# Before a bare surname these may be all that tells a wife from her husband.
WIVES = _words("mrs ms miss sra senora senhora")
HONOURS = _words("mp msp mep md qc kc obe mbe cbe phd dds esq")
GENERATIONS = _words("jr junior sr senior ii iii iv filho neto hijo")
ARTICLES = _words("the")
COMPANY_FORMS = _words("inc incorporated corp corporation co ltd limited llc lp plc gmbh ag nv sa")
# An organisation is often named without these.
DESCRIPTORS = _words("""
    party news channel network magazine company companies group holding holdings international intl
    government govt grupo
""")
# The Ministry of X is also the X Ministry.
BODIES = _words("department dept ministry")
# An acronym may skip these.
CONNECTIVES = _words("of the for and on in de del la las los el y e da do das dos para")
# What accounts add to their owner's name.
OFFICIAL = _words("official oficial gov govt gob org com dotcom hq us es")
HANDLE_AFFIXES = (
    TITLES | HONOURS | COMPANY_FORMS | OFFICIAL | _words("the real thereal iam team press office")
)
# What stands before a word tells its kind.
DETERMINERS = _words("the el la los las o os as il le les del al")
INDEFINITES = _words("a an this these our your their my its un una um uma este esta nuestro nuestra")
LOCATIVES = _words("in near across throughout en em na nel nella sa")
STORMS = _words("""
    hurricane typhoon cyclone storm superstorm tormenta huracan tifon ciclon ciclone tufao furacao
""")
# The head of a name tells its kind: an organisation, or a thing, place or event.
ORGANISATION_HEADS = (
    DESCRIPTORS
    | BODIES
    | _words("""
    academy admin administration agency alliance army association authority bank board bureau business capital
    caucus center centre chamber church club coalition college commission committee corps council court daily
    federation force foundation guard hospital industries institute institution journal league management
    office organisation organization partners pharma pharmaceuticals police post press research school
    securities service services society systems team technologies times union university agencia asociacion
    associacao ayuntamiento banco camara comision comite consejo diario federacion fundacion gobierno guardia
    instituto junta ministerio parlamento partido policia tribunal universidad
""")
)
THING_HEADS = (
    _words("""
    accord act agreement airport alert alerts amendment appeal ave avenue award awards bay beach bill bowl
    bridge budget city code conference county coverage credit crisis cup day deal debate disaster district
    earnings earthquake election etf festival flood floods fund game grant highway index insurance island lake
    law march market month order park pipeline plan plaza policy prize program programme quake rating relief
    resolution river road rule season shares show station stock stocks street summit tax tour town treaty
    valley war week acuerdo calle dia ley pacto plan premio premios programa terremoto
""")
    | STORMS
)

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
SHORT_TITLES = {
    "rep": "representative",
    "sen": "senator",
    "gov": "governor",
    "sec": "secretary",
    "pres": "president",
    "dr": "doctor",
    "congressman": "representative",
    "congresswoman": "representative",
}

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
        admin:administration assn:association dem:democrat dems:democrats dept:department intl:international
        lib:liberal libs:liberals natl:national univ:university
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
        tony:anthony pat:patrick will:william paco:francisco pepe:jose al:albert don:donald ted:edward
        jerry:gerald kathy:katherine cathy:catherine jen:jennifer mitch:mitchell rich:richard ray:raymond
        vince:vincent walt:walter zach:zachary brad:bradley russ:russell stan:stanley rafa:rafael
    """)
)

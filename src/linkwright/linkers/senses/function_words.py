"""Articles, pronouns, prepositions, conjunctions and auxiliaries.

Published stop lists also hold words such as "year" and "find", which have senses worth linking.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.casefold().split())


FUNCTION_WORDS = {
    "en": _words(
        """a an the this that these those each every either neither some any no all both another
        such i me my mine myself you your yours yourself yourselves he him his himself she her hers
        herself it its itself we us our ours ourselves they them their theirs themselves one
        who whom whose which what whoever whatever whichever when where why how whenever wherever
        someone somebody something anyone anybody anything everyone everybody everything nobody
        nothing none there about above across after against along amid among amongst around as at
        before behind below beneath beside besides between beyond by despite down during except for
        from in inside into like of off on onto out outside over per since than through throughout
        till to toward towards under unlike until up upon versus via with within without and or but
        nor so if because although though unless whereas whether while not be am is are was were
        been being have has had having do does did done doing can cannot could may might must ought
        shall should will would ah eh ha oh uh um"""
    ),
    "de": _words(
        """der die das den dem des ein eine einen einem einer eines kein keine keinen dieser diese
        dieses diesen diesem ich du er sie es wir ihr mich dich sich uns euch mir dir ihm ihn ihnen
        man mein meine meinen dein sein seine seinen seiner ihre ihren unser wer was wie wo an am
        auf aus bei beim bis durch für gegen hinter in im ins mit nach neben ohne seit über um unter
        von vom vor während wegen zu zum zur zwischen und oder aber denn dass daß weil wenn als ob
        so nicht bin bist ist sind war waren gewesen habe hat haben hatte hatten wird werden wurde
        wurden kann können muss müssen soll sollen will"""
    ),
    "fr": _words(
        """le la les l un une des du de d au aux ce cet cette ces c mon ma mes ton ta tes son sa ses
        notre nos votre vos leur leurs je j tu il elle on nous vous ils elles me te se lui moi toi y
        en qui que qu dont où à après avant avec chez contre dans depuis entre par pendant pour sans
        sous sur vers et ou mais donc or ni car si comme quand ne n pas suis es est sommes êtes sont
        était étaient été être ai as a avons avez ont avait avaient avoir"""
    ),
    "es": _words(
        """el la los las lo un una unos unas al del este esta estos estas ese esa mi mis tu tus su
        sus yo tú él ella nosotros ellos ellas usted me te se nos le les que qué quien cual donde a
        ante con contra de desde en entre hacia hasta para por según sin sobre tras y e o u ni pero
        sino si como cuando porque no soy es somos son era eran fue ser está están estaba he ha han
        había hay haber"""
    ),
    "it": _words(
        """il lo la i gli le l un uno una del dello della dei degli delle dell al allo alla ai agli
        alle all dal dalla dall nel nella nei nelle nell sul sulla sull questo questa quello quella
        mio mia tuo suo sua loro io tu lui lei noi voi mi ti si ci vi ne che chi cui di a da in con
        su per tra fra e ed o ma se come quando perché non sono sei è siamo era erano essere ho hai
        ha abbiamo hanno aveva avere"""
    ),
    "pt": _words(
        """o a os as um uma uns umas do da dos das no na nos nas ao aos à às pelo pela num numa este
        esta esse essa isto isso meu minha seu sua seus suas eu tu ele ela nós eles elas você me te
        se lhe que quem onde com contra de desde em entre até para por sem sob sobre e ou nem mas
        como quando porque não sou é somos são era eram foi ser está estão estava tem têm tinha
        há"""
    ),
    "nl": _words(
        """de het een deze die dit dat geen ik jij je u hij zij ze wij we jullie mij me hem haar ons
        hun zich mijn jouw zijn wie wat waar hoe er aan achter bij door in met na naar om onder op
        over te tegen tot tussen uit van voor zonder en of maar want als dan omdat niet ben bent is
        was waren heb hebt heeft hebben had wordt worden werd kan kunnen moet zal zullen zou"""
    ),
}

# English only.
DETERMINERS = _words("a an the my your his its our their")
PARTICLES = _words("up out off down away back")
ALSO_NOUNS = _words("being can inside might mine must outside will")
PREFIXES = _words("anti bi co de ex mid multi neo non post pre pro re semi sub un")

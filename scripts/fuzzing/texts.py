"""A small valid file in each format of text."""

TABLE = (
    'id,name,aliases,description\n1,Café Noir,Noir|CN,"Small, dark"\n2,Lamp,,\n3,Desk,Table,Oak\n'
)
ROWS = '{"id": 1, "name": "Café", "tags": ["a", "b"], "at": {"x": 1.5}}\n{"id": 2, "name": "B"}\n'
COLUMNS = '{"id": {"0": "a", "1": "b"}, "name": {"0": "Lamp", "1": "Desk"}}'
SPLIT = '{"columns": ["id", "name"], "data": [["a", "Lamp"], ["b", "Desk"]]}'
ALIASES = "id,alias,count\nQ1,Köln,12\nQ1,Cologne,30\nQ2,Paris,7\nQ3,Rome,1500\n"
LINKS = "source_id,target_id,rank,score,label\na,x,1,0.9,1\na,y,2,0.25,1\nb,,,,1\nc,z,1,0.1,0\n"
SPANS = "document,text,start,end,mention,gold\nd,Ann saw Köln,0,3,Ann,Q1\nd,Ann saw Köln,8,12,,Q2\n"
PROSE = "Ann went to Köln last week. She saw the river.\n\nThen she came back to the café.\n"
SSSOM = """#curie_map:
#  A: http://a.org/
#  B: http://b.org/
#mapping_set_id: http://a.org/set
#confidence: 0.5
subject_id\tpredicate_id\tobject_id\tpredicate_modifier\tconfidence
A:1\tskos:exactMatch\tB:1\t\t0.9
A:2\tskos:broadMatch\tB:2\tNot\t0.8
A:3\tskos:exactMatch\tsssom:NoTermFound\t\t
"""
ALIGNMENT = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE rdf:RDF [<!ENTITY a "http://a.org/">]>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment"
 xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="http://a.org/">
<Alignment><map><Cell>
<entity1 rdf:resource="&a;1"/><entity2 rdf:resource="http://b.org/1"/>
<relation>=</relation><measure>0.9</measure>
</Cell></map></Alignment></rdf:RDF>
"""
SAME_AS = "<http://a.org/1> <http://www.w3.org/2002/07/owl#sameAs> <http://b.org/1> .\n"
OWL = """@prefix : <http://a.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:A a owl:Class ; rdfs:label "Café"@fr ; rdfs:comment "A place" ; rdfs:subClassOf :B ,
 [ a owl:Restriction ; owl:onProperty :p ; owl:someValuesFrom :B ] .
:B a owl:Class ; owl:equivalentClass [ owl:unionOf ( :A :C ) ] ; :size 12 .
"""
OBO = """format-version: 1.2

[Term]
id: A:1
name: café ! a comment
def: "A \\"small\\" place." [ISBN:1]
synonym: "bar" EXACT [] {source="x"}
is_a: A:2 {a="b"} ! place
relationship: part_of A:2
property_value: size "3" xsd:int
xref: B:1 "other"

[Term]
id: A:2
name: place

[Term]
id: A:3
is_obsolete: true
replaced_by: A:1
"""
TRIPLES = 'ann\tborn_in\tköln\nbob\tborn_in\tköln\nköln\tpart_of\tde\nann\tlabel\t"Ann"@en\n'
MEDIC = "D001|100||Flu|Influenza\nD002||Ménière disease\n"
PUBTATOR = """1|t|Flu in Köln
1|a|Aspirin helps.
1\t0\t3\tFlu\tDisease\tD001|D002
1\t12\t19\tAspirin\tChemical\t-1
1\tCID\tD003\tD001
"""
BIOC = """<?xml version="1.0" encoding="UTF-8"?>
<collection><source>x</source><document><id>1</id>
<passage><offset>0</offset><text>Köln has flu</text>
<annotation id="0"><infon key="type">Disease</infon><infon key="identifier">D001</infon>
<location offset="9" length="3"/><text>flu</text></annotation></passage>
<passage><offset>13</offset><sentence><offset>13</offset><text>Rest.</text></sentence></passage>
</document></collection>
"""
BIOC_JSON = """{"documents": [{"id": "1", "passages": [{"offset": 0, "text": "Köln has flu",
"annotations": [{"infons": {"type": "Disease", "identifier": "D001"}, "text": "flu",
"locations": [{"offset": 9, "length": 3}]}]}, {"offset": 13, "text": "Rest."}]}]}
"""
NIF = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix its: <http://www.w3.org/2005/11/its/rdf#> .
<http://a.org/d#char=0,12> a nif:Context ; nif:isString "Köln has flu" .
<http://a.org/d#char=9,12> nif:referenceContext <http://a.org/d#char=0,12> ; nif:anchorOf "flu" ;
 nif:beginIndex 9 ; nif:endIndex 12 ; its:taIdentRef <http://b.org/1> ; its:taConfidence 0.5 .
"""
ELEVANT = (
    '{"id": 1, "text": "Köln has flu", "evaluation_span": [0, 12], "labels": '
    '[{"span": [9, 12], "entity_id": "Q1", "type": "T", "parent": null, "score": 0.5}]}\n'
)
AIDA = "-DOCSTART- (1 EU)\nNew\tB\tNew York\tNew_York\nYork\tI\tNew York\tNew_York\nis\n\nbig\n"
ZESHEL = (
    '{"mention_id": "M1", "context_document_id": "D1", "corpus": "w", "start_index": 2, '
    '"end_index": 2, "text": "flu", "label_document_id": "D2"}\n'
)
ZESHEL_TEXTS = '{"document_id": "D1", "title": "Köln", "text": "Köln has flu"}\n'
BLINK = (
    '{"context_left": "Köln has", "mention": "flu", "context_right": ".", "label_id": 7}\n'
    '{"context_left": "", "mention": "Rest", "context_right": "helps", "label_id": 8}\n'
)
GSC = "1\nKöln has flu\n9\t12\tflu\tHP:1\n\n2\nRest.\n"
CONLL = "-DOCSTART- O\n\nAnn B-PER\nLee I-PER\nleft O\n\nRome S-LOC\n"
GLINER = '[{"tokenized_text": ["Ann", "left"], "ner": [[0, 0, "PER"]]}]'
DYGIE = (
    '{"doc_key": "d", "sentences": [["Ann", "left", "Rome"]], '
    '"ner": [[[0, 0, "PER"], [2, 2, "LOC"]]], "relations": [[[0, 0, 2, 2, "from"]]]}\n'
)
SPERT = """[{"tokens": ["Ann", "Rome"], "entities": [{"type": "P", "start": 0, "end": 1},
{"type": "L", "start": 1, "end": 2}], "relations": [{"type": "in", "head": 0, "tail": 1}]}]"""
RAGANATO = """<corpus><text id="d0"><sentence id="d0.s0">
<wf lemma="the" pos="DET">The</wf>
<instance id="d0.s0.t0" lemma="bank" pos="NOUN">banks</instance>
</sentence></text></corpus>
"""
UFSAC = """<corpus><document id="d0"><paragraph><sentence id="s0">
<word surface_form="The" pos="DT"/>
<word surface_form="banks" lemma="bank" pos="NNS" wn30_key="bank%1:14:00::;bank%1:17:01::"/>
</sentence></paragraph></document></corpus>
"""
SEMCOR = """<contextfile concordance=brown>
<context filename=br-a01 paras=yes>
<s snum=1>
<wf cmd=ignore pos=DT>The</wf>
<wf cmd=done pos=NN lemma=bank wnsn=1 lexsn=1:14:00::>bank</wf>
<punc>.</punc>
</s>
</context>
</contextfile>
"""
LMF = """<?xml version="1.0" encoding="UTF-8"?>
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="x" version="1">
<LexicalEntry id="e1"><Lemma writtenForm="café" partOfSpeech="n"/><Form writtenForm="cafés"/>
<Sense id="x-cafe__1.06.00.." synset="s1" n="1"><Count>3</Count>
<SenseRelation relType="also" target="b1"/></Sense></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="bank" partOfSpeech="n"/>
<Sense id="b1" synset="s2" dc:identifier="bank%1:14:00::"/></LexicalEntry>
<Synset id="s1" members="e1"><Definition>a small place</Definition><Example>"go"</Example>
<SynsetRelation relType="hypernym" target="s2"/></Synset>
<Synset id="s2"><Definition>a lender</Definition></Synset>
</Lexicon></LexicalResource>
"""
MWSA = """café\tnoun\ta small place\ta little bar\texact
café\tnoun\ta small place\ta hot drink, black\tnone
bank\tnoun\ta lender of money\ta firm that lends\tbroader
"""
ONTOLEX = """@prefix o: <http://www.w3.org/ns/lemon/ontolex#> . @prefix : <http://a.org/#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:bank_noun o:canonicalForm [ o:writtenRep "bank"@en ] ; o:sense :s1 , :s2 .
:s1 skos:definition "a lender"@en .
:s2 o:reference :c . :c skos:definition "a slope" .
"""
KEYS = "d0.s0.t0 bank%1:14:00:: bank%1:17:01::\nd0.s0.t1 café%1:06:00::\nd0.s1.t0 go%2:38:00::\n"
RULES = "10\t5\t0.5\tp(X,Y) <= q(X,A), r(Y,A)\n4\t2\t0.5\tp(X,c) <= q(X,d)\n3\t1\t0.3\tp(c,Y) <= \n"
PATHS = (
    '{"format_version": 1, "origin": {"triples": "f", "miner": "m"}}\n'
    '{"head": "a", "relation": "p", "paths": [{"hops": [["a", "q", "b", true]], "score": 0.5}]}\n'
)
INTERPRETABILITY = "0.5\tp\tq\tr_inv\n1\ta\tp\tc\tq\tb\tr_inv\tc\n\n1\tp_inv\tq\n"
TWO_HEADERS = (
    ",Home,,Work,\nid,name,city,name,born\n,,,,(year)\n1,Al,Oslo,Bo,1980\n2,Cy,Rome,Di,1990\n"
)
JUDGED = "unique_id_l,unique_id_r,clerical_match_score\na,b,1.0\na,c,0\nd,,\n"
TREC_RUN, TREC_QRELS = "q1 Q0 a 1 0.9 me\nq1 Q0 b 2 0.5 me\n", "q1 0 a 1\nq1 0 b 0\n"
SSSOM_JSON = """{"curie_map": {"A": "http://a/"}, "mappings": [
{"subject_id": "A:1", "predicate_id": "skos:exactMatch", "object_id": "A:2", "confidence": 0.5},
{"subject_id": "A:1", "predicate_id": "owl:sameAs", "predicate_modifier": "Not", "object_id": "A:3"}
]}"""
OBO_GRAPHS = """{"graphs": [{"nodes": [{"id": "http://a/1", "lbl": "heart", "type": "CLASS", "meta":
{"definition": {"val": "A pump."}, "synonyms": [{"pred": "hasExactSynonym", "val": "cor"}]}},
{"id": "http://a/2", "lbl": "organ"}], "equivalentNodesSets": [{"nodeIds": ["http://a/1", "b"]}],
"edges": [{"sub": "http://a/1", "pred": "is_a", "obj": "http://a/2"}]}]}"""
CONLLU = (
    "# text = Ann\n1\tAnn\t_\tX\t_\t_\t0\troot\t_\tNER=B-PER\n2\tran\t_\tX\t_\t_\t1\tdep\t_\t_\n"
)

"""A small document in each format, with what makes that format hard. All are model-written."""

SRT = """1
00:00:01,000 --> 00:00:03,000
{\\an8}<i>We took the early train</i>
<i>to the coast,</i>

2
00:00:03,100 --> 00:00:05,000 X1:10 X2:20 Y1:30 Y2:40
and the <b>old</b> ferry was late.

3
00:00:06,000 --> 00:00:08,000
- Is it far?
- <font color="#ff0000">Ask Mr.
Adams.</font>

4
00:00:09,000 --> 00:00:10,000
[door closes]
"""

VTT = """WEBVTT - a trip
Kind: captions

STYLE
::cue { color: red }

NOTE this stays
as it is

opening
00:01.000 --> 00:03.000 align:start line:0
<v Anna>Fish &amp; chips are
what we came for

00:03.000 --> 00:05.000
<v Anna>in this <c.loud>cold</c> town.</v>

NOTE so does this

00:06.000 --> 00:08.000
<v Ben>One <00:06.500>two <00:07.000>three
"""

PO = r"""# A header's comment.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: trip 1\n"
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. Shown on a button.
#: app.py:3
msgctxt "door"
msgid "Open"
msgstr ""

msgctxt "shop"
msgid "Open"
msgstr "Ouvert"

#, python-format
msgid "%d file was copied."
msgid_plural "%d files were copied."
msgstr[0] ""
msgstr[1] ""

#| msgid "Before"
msgid ""
"The \"early\" train leaves when\n"
"the ferry has come.\n"
"Do not be late.\n"
msgstr ""

#~ msgid "Gone"
#~ msgstr "Parti"
"""

XLIFF_1 = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file original="app" source-language="en" datatype="html">
    <body>
      <!-- a comment -->
      <trans-unit id="hello">
        <source>Hello <x id="1" equiv-text="{{a > b}}"/>, the <g id="2">red</g> door is open.</source>
        <note>Keep it short</note>
      </trans-unit>
      <group>
        <trans-unit id="fish">
          <source><![CDATA[Fish & chips]]> are <bpt id="1">&lt;b&gt;</bpt>good<ept id="1">&lt;/b&gt;</ept>.</source>
          <target state="new"/>
          <alt-trans><target>Du poisson</target></alt-trans>
        </trans-unit>
        <trans-unit id="done" approved="yes"><source>Thank you</source><target state="final">Merci</target></trans-unit>
      </group>
      <group translate="no"><trans-unit id="brand"><source>Acme</source></trans-unit></group>
    </body>
  </file>
</xliff>
"""

XLIFF_2 = """<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en">
 <x:file id="f">
  <x:unit id="u1">
   <x:originalData><x:data id="d">&lt;br/&gt;</x:data></x:originalData>
   <x:segment id="a">
    <x:source>The <x:pc id="1">café</x:pc> is open.<x:ph id="2" dataRef="d"/></x:source>
   </x:segment>
   <x:ignorable><x:source> </x:source></x:ignorable>
   <x:segment id="b" state="initial">
    <x:source>Ask <x:mrk id="m" translate="no">Acme</x:mrk> for <x:sc id="3"/>tea<x:ec startRef="3"/>.</x:source>
   </x:segment>
  </x:unit>
  <x:unit id="u2"><x:segment state="final"><x:source>Thank you</x:source><x:target>Merci</x:target></x:segment></x:unit>
 </x:file>
</x:xliff>
"""

TMX = """<?xml version="1.0"?>
<!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4">
  <header srclang="en-GB" segtype="sentence"/>
  <body>
    <tu tuid="door">
      <tuv xml:lang="en-GB"><seg>The <bpt i="1">&lt;b></bpt>red<ept i="1">&lt;/b></ept> door is open.</seg></tuv>
      <tuv xml:lang="de"><seg>Die Tür ist offen.</seg></tuv>
    </tu>
    <tu>
      <tuv xml:lang="en-GB"><seg>Thank you</seg></tuv>
      <tuv xml:lang="fr-FR"><note>checked</note><seg>Merci</seg></tuv>
    </tu>
  </body>
</tmx>
"""

I18N = r"""{
    "title": "The \"early\" train",
    "menu": {"open" : "Open {{name}}", "steps": ["First step", {"a.b": "Second step"}], "limit": 1.50, "off": null},
    "empty": "",
    "@title": {"description": "Shown at the top"}
}
"""

MARKDOWN = """---
layout: page
---
# 1. The *early* train

We took it to [the coast](https://example.org/a_b "A map"), and the
**old ferry** was `late`. See <https://example.org>, [timetable] and ![a gull](gull.png).

> - Fish &amp; chips cost 5 \\* 2 in the
>   snake_case town.
>   They are <b>good</b>.\\
>   Eat them.

| Day | Boat |
|-----|------|
| Monday | Yes \\| no |

```sh
ferry --late
```

<div align="center">
  <p>Come <em>again</em></p>
</div>

[timetable]: https://example.org/times
"""

HTML = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>The early train</title>
<style>p { color: red }</style><script>if (a < b) go("now")</script></head>
<body><h1 class=big>The early train</h1>
<p>We took it to <a href="/coast?a=1&amp;b=2" title='A map'>the coast</a>, and the
<b>old ferry</b> was <code>late</code>.<br>Fish &amp; chips are good.
<p><img src="gull.png" alt="A gull"> <span translate="no">Acme</span> sells tea.</p>
<!-- a comment --><pre>ferry  --late</pre></body></html>
"""

SAMPLES = {
    "trip.srt": SRT,
    "trip.vtt": VTT,
    "trip.po": PO,
    "trip.xlf": XLIFF_1,
    "trip.xliff": XLIFF_2,
    "trip.tmx": TMX,
    "trip.json": I18N,
    "trip.md": MARKDOWN,
    "trip.html": HTML,
}

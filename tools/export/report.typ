// The layout of a PDF. All text comes from pdf.py as strings, which Typst never evaluates.
#let report = json(bytes(sys.inputs.report))

#let accent = rgb("1f4e8c")
#let soft = rgb("59626e")
#let rule = rgb("d9dee5")
#let ratings = (
  high: rgb("1b6b3a"), medium: rgb("855a00"), low: rgb("a8341f"), unconfirmed: rgb("a8341f"),
)

// The first family comes with Typst. Any installed font serves for what these lack.
#let han = (
  ja: ("Noto Serif CJK JP", "Hiragino Mincho ProN", "Yu Mincho"),
  ko: ("Noto Serif CJK KR", "AppleMyungjo", "Batang"),
).at(report.language, default: ("Noto Serif CJK SC", "Songti SC", "SimSun"))
#let emoji = ("Noto Color Emoji", "Apple Color Emoji", "Segoe UI Emoji")

#set document(title: report.title)
#set text(
  font: ("Libertinus Serif", "Noto Naskh Arabic", ..emoji, ..han),
  size: 10.5pt, fill: rgb("1d232b"), lang: report.language, dir: ltr, hyphenate: false,
)
#set par(leading: 0.56em, spacing: 0.95em)
#set page(
  paper: "a4",
  flipped: report.landscape,
  margin: 2cm,
  footer: context {
    set text(size: 8.5pt, fill: soft)
    grid(
      columns: (1fr, auto), column-gutter: 2em, align: bottom,
      report.short_title, counter(page).display("1 / 1", both: true),
    )
  },
)
#set list(marker: text(fill: accent, sym.bullet), spacing: 0.75em, body-indent: 0.7em)
#show heading.where(level: 1): set text(size: 12.5pt, fill: accent)
#show heading.where(level: 1): set block(above: 1.15em, below: 0.6em)
#show heading.where(level: 2): set text(size: 11pt)
#show heading.where(level: 2): set block(above: 1.1em, below: 0.6em)
#show footnote.entry: set text(size: 8pt, weight: "regular")
#set footnote.entry(gap: 0.35em, indent: 0em)
#show title: set text(size: 17pt)
#show title: set par(leading: 0.5em)
#show quote: it => block(
  width: 100%, inset: (x: 0.9em, y: 0.2em), stroke: (left: 2pt + rule), above: 0.8em, below: 0.8em,
  text(fill: soft, it.body),
)

#let anchor(n) = label("source-" + str(n))

// A word longer than `longest` may break anywhere, or it would run out of its column.
#let breakable(words, longest) = {
  // Typst itself breaks an address at its slashes and hyphens.
  let is-address = words.starts-with(regex("https?://"))
  let letter = if is-address { "[^\s/-]" } else { "[!-~\p{Latin}\p{Cyrillic}\p{Greek}]" }
  show regex(letter + "{" + str(longest) + ",}"): word => word.text.clusters().map(box).join()
  words
}

#let styled(run, longest, links) = {
  if "source" in run {
    if run.note.len() > 0 {
      return footnote(h(0.2em) + run.note.map(run => styled(run, 40, accent)).sum())
    }
    let mark = if report.styled { run.text } else { text(fill: accent, size: 0.9em, run.text) }
    if run.italic { mark = emph(mark) }
    if run.raised { mark = super(typographic: false, mark) }
    return if run.source in report.cited { link(anchor(run.source), mark) } else { mark }
  }
  if run.rating != none {
    let colour = if report.clean { soft } else { ratings.at(run.rating) }
    return text(fill: colour, size: 0.9em, emph(run.text))
  }
  let body = breakable(run.text, longest)
  if run.code { body = text(font: "DejaVu Sans Mono", size: 0.85em, body) }
  if run.italic { body = emph(body) }
  if run.raised { body = super(typographic: false, body) }
  if run.bold { body = strong(body) }
  if run.url != none { link(run.url, text(fill: links, body)) } else { body }
}

#let inline(line, longest: 40, links: accent) = {
  line.runs.map(run => styled(run, longest, links)).sum(default: [])
}
#let directed(line, body) = if line.rtl { block(width: 100%, text(dir: rtl, body)) } else { body }
#let paragraph(line, ..options) = directed(line, par(inline(line, ..options)))
#let numbered(number, body, width: 2.4em) = {
  grid(columns: (width, 1fr), text(fill: soft, number), body)
}

// Paper cannot scroll. What is left of a long line hangs under it, further in than its start.
#let listing(code) = block(
  width: 100%, inset: 0.9em, radius: 2pt, fill: rgb("f3f6fa"), stroke: 0.5pt + rule,
  {
    set text(font: "DejaVu Sans Mono", size: 8.5pt, ligatures: false)
    set par(leading: 0.6em, spacing: 0.6em)
    for row in code.split("\n") {
      let indent = calc.min(row.len() - row.trim(" ", at: start).len(), 40)
      par(hanging-indent: (indent + 4) * 0.6em, breakable(if row == "" { " " } else { row }, 36))
    }
  },
)

#let tabular(part) = {
  let size = if part.crowded { if report.landscape { 9pt } else { 8pt } } else { 9.5pt }
  let cell((position, line)) = {
    let room = (if report.landscape { 25.7cm } else { 17cm }) * part.shares.at(calc.rem(position, part.shares.len())) - 1.2 * size
    directed(line, inline(line, longest: calc.max(2, calc.ceil(room / (0.5 * size)))))
  }
  set text(size: size)
  set par(leading: 0.55em)
  // A row stays on one page, unless it may be taller than that.
  set table.cell(breakable: part.cells.any(line => line.runs.map(run => run.text.len()).sum(default: 0) > 400))
  table(
    columns: part.shares.map(share => share * 1fr),
    inset: (x: 0.6em, y: 0.65em),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + accent } else { 0.5pt + rule }),
    fill: (_, y) => if y == 0 { rgb("f3f6fa") },
    table.header(..part.header.enumerate().map(cell).map(strong)),
    ..part.cells.enumerate().map(cell),
  )
}

#directed(report.heading, title(inline(report.heading, longest: 30)))
#block(above: 0.9em, below: 0.6em, text(size: 9.5pt, fill: soft, report.byline))
#line(length: 100%, stroke: 1.2pt + accent)

#for part in report.blocks {
  if part.kind == "heading" {
    set text(dir: rtl) if part.line.rtl
    heading(level: part.level, inline(part.line))
  } else if part.kind == "paragraph" {
    paragraph(part.line)
  } else if part.kind == "items" and part.start == none {
    for item in part.items { directed(item, list(inline(item))) }
  } else if part.kind == "items" {
    for (n, item) in part.items.enumerate(start: part.start) {
      block(spacing: 0.75em, directed(item, numbered(str(n) + ".", inline(item), width: 1.7em)))
    }
  } else if part.kind == "code" {
    listing(part.text)
  } else if part.kind == "table" {
    part.bands.map(tabular).join()
  } else if part.kind == "chart" {
    block(above: 1.6em, below: 1.4em, breakable: part.bars.len() > 12, {
      block(sticky: true, strong(part.title))
      set text(size: 9.5pt)
      show figure: set block(breakable: true)
      show figure: set align(left)
      block(sticky: true, figure(alt: part.alt, bars(part.bars)))
      text(size: 9pt, fill: soft, part.note)
    })
  } else {
    set text(size: 10pt)
    for entry in part.entries {
      let body = inline(entry.line)
      let hanging = block(spacing: 0.9em, par(hanging-indent: 2.4em, body))
      let drawn = if entry.label == "" { hanging } else { numbered(entry.label, body) }
      [#drawn#anchor(entry.n)]
    }
  }
}

#if report.footer.len() > 0 {
  set text(size: 9pt, fill: soft)
  block(
    width: 100%, above: 2em, inset: (top: 1em), stroke: (top: 0.5pt + rule), breakable: false,
    report.footer.map(paragraph).join(),
  )
}

#if report.sections.len() > 0 {
  set page(flipped: false)
  heading(level: 1, report.appendix)
  set text(size: 10pt)
  set par(leading: 0.58em, spacing: 0.8em)
  for section in report.sections {
    heading(level: 2, bookmarked: false, inline(section.heading))
    for entry in section.entries {
      block(below: 1.4em, numbered(str(entry.number) + ".", {
        block(sticky: entry.excerpts.len() > 0, paragraph(entry.sentence))
        for excerpt in entry.excerpts {
          if excerpt.quote != none {
            block(sticky: true, quote(block: true, paragraph(excerpt.quote)))
          }
          text(size: 8.5pt, fill: soft, paragraph(excerpt.origin, links: soft))
        }
      }))
    }
  }
}

// A chart's bars, for the PDF and for the pictures in Word and on slides. All text is strings.
#let bars(rows) = grid(
  columns: (30%, 1fr), column-gutter: 0.8em, row-gutter: 0.5em, align: (right + horizon, horizon),
  ..rows.map(bar => (bar.name, {
    let part(from, to, fill) = place(horizon, dx: from * 60%, rect(width: (to - from) * 60%, height: 1.1em, fill: fill))
    part(bar.start, bar.end, rgb("a9bfdd"))
    part(bar.solid_start, bar.solid_end, rgb("1f4e8c"))
    place(horizon, dx: bar.zero * 60%, rect(width: 0.6pt, height: 1.6em, fill: rgb("59626e")))
    pad(left: bar.end * 60% + 0.5em, y: 0.2em, bar.figure)
  })).flatten(),
)

"""The HTML view's style. Colours are translucent or inherited, so any theme shows through."""

FRAGMENT_STYLE = """
.segjax{--ink:56,125,230;--doubt:245,150,10;--rule:rgba(128,136,150,.3);max-width:62em;
 font:15px/1.5 Inter,system-ui,-apple-system,"Segoe UI",sans-serif;text-align:start;
 overflow-wrap:anywhere}
.segjax .sj-name{font-size:1.45em;font-weight:650;letter-spacing:-.01em}
.segjax .sj-note{opacity:.72;font-size:.87em}
.segjax .sj-top{display:flex;flex-wrap:wrap;align-items:baseline;justify-content:space-between;
 gap:.2em 2em;margin:.1em 0 1em}
.segjax .sj-key{font-size:.87em}
.segjax .sj-key>span{margin-inline-start:.7em}
.segjax .sj-plot{display:block;width:100%;height:auto;margin:.3em 0 1em;overflow:visible}
.segjax .sj-plot text{fill:currentColor;opacity:.72;font-size:11px}
.segjax .sj-grid{stroke:var(--rule);fill:none}
.segjax .sj-band{fill:rgba(128,136,150,.1)}
.segjax .sj-curve{fill:rgba(var(--ink),.2);stroke:rgb(var(--ink));stroke-width:1.3;
 stroke-linejoin:round}
.segjax .sj-dot{fill:rgb(var(--ink))}
.segjax .sj-card{margin:0 0 .9em;border:1px solid var(--rule);border-radius:9px;overflow:hidden}
.segjax .sj-head{display:flex;flex-wrap:wrap;align-items:baseline;gap:.1em .8em;padding:.5em 1em;
 border-bottom:1px solid var(--rule);
 background:linear-gradient(90deg,transparent 55%,rgba(var(--doubt),calc(var(--d,0)*.6))),
 rgba(128,136,150,.08)}
.segjax .sj-number{color:rgb(var(--ink));font-weight:650;font-variant-numeric:tabular-nums}
.segjax .sj-title{font-weight:650;font-size:1.07em}
.segjax .sj-odds{margin-inline-start:auto;font-size:.87em;font-variant-numeric:tabular-nums}
.segjax .sj-text{padding:.7em 1em .8em;white-space:pre-wrap;line-height:2.15}
.segjax .sj-turn{display:block;font-size:.8em;font-weight:600;line-height:1.6;opacity:.72;
 margin-top:.5em;user-select:none}
.segjax .sj-turn:first-child{margin-top:0}
.segjax .sj-sentence{padding-bottom:4px;border-bottom:2px solid rgba(var(--ink),.55);
 margin-inline-end:.45em}
.segjax .sj-edu{padding:2px 4px;border-radius:4px;background-color:rgba(var(--ink),.15)}
.segjax .sj-edu:hover{background-color:rgba(var(--ink),.28)}
.segjax .sj-doubt{background-image:linear-gradient(90deg,rgba(var(--doubt),var(--d)),
 rgba(var(--doubt),0) 4em)}
"""

PAGE_STYLE = """
:root{color-scheme:light dark}
body{margin:0;padding:2em clamp(.8em,4vw,2.5em);background:#fff;color:#1c2230}
body>.segjax{margin:0 auto 3em}
@media (prefers-color-scheme:dark){body{background:#14171d;color:#e2e6ee}}
@media print{body{print-color-adjust:exact}}
"""

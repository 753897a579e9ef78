// What `Hooks = "msp430"` adds to a description.
#library

include "MSP430Rules.td"

// Its instructions need not state their meanings, so these say what those would tell.
let AddedComplexity = -100 in {
  foreach width = [8, 16] in {
    defvar class_ = !cast<RegisterClass>("GR" # width);
    def : Expansion<"expand-copy", (COPY class_:$to, class_:$from),
                    [(Sized<"MOV", width, "rr">.It $to, $from)]>;
    def : Expansion<"spill", (spill class_:$value, $base, $offset),
                    [(Sized<"MOV", width, "mr">.It $base, $offset, $value)]>;
    def : Expansion<"reload", (reload class_:$value, $base, $offset),
                    [(Sized<"MOV", width, "rm">.It $value, $base, $offset)]>;
  }
  def : Expansion<"add-offset", (add_offset $to, $to, $bytes), [(ADD16ri $to, $to, $bytes)]>;
  def : Expansion<"push", (push_register $value), [(PUSH16r $value)]>;
  def : Expansion<"pop", (pop_register $value), [(POP16r $value)]>;
  def : Expansion<"jump", (jump $to), [(JMP $to)]>;
  def : Expansion<"far-jump", (far_jump $to), [(Bi $to)]>;
  def : OppositeBranch<(JCC $to, $cc), (JCC $to, [{ $cc ^ 1 }])>;
}

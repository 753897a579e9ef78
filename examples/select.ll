; A select without a conditional move becomes a branch
;
; It stays one node, then one pseudo, until the custom inserter splits the block at finalize-isel.
target triple = "riscv32"

define i32 @larger(i32 %a, i32 %b) {
entry:
  %above = icmp sgt i32 %a, %b
  %larger = select i1 %above, i32 %a, i32 %b
  ret i32 %larger
}

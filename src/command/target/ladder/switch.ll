; A dense switch, which is a jump table if the target has those, and a sparse one.

define iW @dense(iW %n) {
entry:
  switch iW %n, label %other [ iW 0, label %a  iW 1, label %b  iW 2, label %c  iW 3, label %d  iW 5, label %b ]
a:
  ret iW 10
b:
  ret iW 21
c:
  ret iW 32
d:
  ret iW 43
other:
  ret iW -1
}

define iW @sparse(iW %n) {
entry:
  switch iW %n, label %other [ iW -700, label %a  iW 9, label %b  iW 30000, label %c ]
a:
  ret iW 1
b:
  ret iW 2
c:
  ret iW 3
other:
  ret iW 0
}

; @dense(3) = 43
; @dense(4) = -1
; @sparse(30000) = 3

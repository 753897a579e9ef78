// multiclass, defm, foreach, if and defset.

class Op<int size> { int Size = size; int Cost = 1; string Owner = ""; }
class Slow { int Cost = 10; }

multiclass Forms<int size, int wide = !mul(size, 2)> {
  def rr : Op<size> { let Owner = NAME; }
  def Wide#NAME : Op<wide> { let Cost = 2; }
  if !gt(size, 8) then
    def big : Op<size>;
  else {
    defvar half = !div(size, 2);
    def small : Op<half>;
  }
}

defm ADD : Forms<8>;
assert !eq(ADDrr.Owner, "ADD"), "NAME is the defm's name";
assert !eq(WideADD.Size, 16), "a name that uses NAME gets no prefix";
assert !eq(ADDsmall.Size, 4), "else is taken";
def : Slow { assert !not(!exists<Op>("ADDbig")), "then is not"; }

let Cost = 3 in defm SUB : Forms<16>;
assert !eq(WideSUB.Cost, 3), "a let around a defm overrides the body";

defm DIV : Forms<16>, Slow;
assert !and(!isa<Slow>(DIVbig), !eq(WideDIV.Cost, 10)), "a trailing class comes after the body";

multiclass Family<int size> : Forms<size> {
  foreach n = [1, 2] in defm _#n : Forms<!add(size, n)>;
  def ri : Op<!cast<Op>(NAME # "rr").Size>;
}
defm X : Family<8>;
assert !eq(Xri.Size, 8), "a parent multiclass expands first, under the same name";
assert !eq(X_2big.Size, 10), "names nest";
assert !eq(WideX_1.Size, 18), "the inner NAME is the whole name so far";

defset list<Op> All = {
  foreach i = {3...1, 7} in def R#i : Op<i>;
  defset list<Op> Some = { foreach i = 8-9 in def R#i#x : Op<i>; }
  def : Op<Op<50>.Size>;
}
assert !eq(!interleave(!foreach(r, All, r.Size), " "), "3 2 1 7 8 9 50"), "a defset keeps order";
assert !eq(Some[1], R9x), "defsets nest";

defvar Suffix = "ignored";
def Word#Suffix;
assert !eq(!cast<string>(WordSuffix), "WordSuffix"), "a global after # stands for itself";

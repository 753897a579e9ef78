// Inheritance, template arguments and late binding.

class Shape<int sides, string label = "polygon" # sides> {
  int Sides = sides;
  int Angles = !mul(!sub(Sides, 2), 180);
  string Label = label;
  string Own = NAME;
}
class Coloured { string Colour = "red"; int Sides = 9; }

def Triangle : Shape<3>;
assert !eq(Triangle.Label, "polygon3"), "a default sees earlier arguments";
assert !eq(Triangle.Own, "Triangle"), "NAME in a class is the record's name";

def Square : Shape<3, label = "square"> { let Sides = 4; }
assert !eq(Square.Angles, 360), "a field sees a later let";
assert !eq(Square.Label, "square"), "an argument may be named";

def Mixed : Shape<3>, Coloured;
assert !eq(Mixed.Sides, 9), "the last parent wins";

class Echo<int value> { int Echoed = value; }
def Late : Shape<3>, Echo<Sides> { let Sides = 7; }
assert !eq(Late.Echoed, 7), "an argument that is a field binds late too";

let Sides = 5, Label = "outer" in {
  def Outer : Shape<3>;
  def Inner : Shape<3> { let Sides = 6; }
  let Sides = 8 in def Nested : Shape<3>;
  class Pentagon : Shape<3>;
}
def FromClass : Pentagon;
assert !eq(Outer.Angles, 540), "an enclosing let overrides the parents";
assert !eq(Inner.Sides, 6), "the body overrides an enclosing let";
assert !eq(Nested.Sides, 8), "the inner let wins";
assert !eq(FromClass.Label, "outer"), "an enclosing let applies to a class";

class Node;
class Edge<Node to> { Node To = to; }
class Node { int Weight = 2; Node Self = !cast<Node>(NAME); }
def Hub : Node;
assert !eq(Edge<Hub>.To.Self.Weight, 2), "a forward declaration is filled in";
assert !eq(Edge<Hub>, Edge<Hub>), "equal instances are one record";

class Factorial<int n> {
  int Value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.Value));
}
assert !eq(Factorial<10>.Value, 3628800), "a class may call itself";

def Colour;
class UsesGlobal { dag Seen = (Colour); }
def Both : Coloured, UsesGlobal;
assert !eq(!cast<string>(!getdagop(Both.Seen)), "Colour"), "another class's field hides nothing";

def Local { int Base = 1; defvar twice = !mul(Base, 2); int Twice = twice; let Base = 21; }
assert !eq(Local.Twice, 42), "a defvar in a body binds late";

class Boxed { int Width = 100; int Copy = Width; int Given = 0; }
foreach Width = [4] in def Looped : Boxed {
  let Given = Width;
  int Apart = Boxed<>.Copy;
}
assert !eq(Looped.Given, 4), "a loop's variable hides a field of its name";
assert !eq(Looped.Copy, 4), "and does so in what the record inherits";
assert !eq(Looped.Apart, 100), "but not in another record that it uses";

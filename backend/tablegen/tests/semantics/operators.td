// The ! operators.

class Named;
def plus : Named;
def minus : Named;
def other;
class Show<list<int> items> { string Text = !interleave(items, " "); }

assert !eq(!add(1, 2, 3), 6), "add";
assert !eq(!sub(1, 3), -2), "sub";
assert !eq(!mul(2, 3, -4), -24), "mul";
assert !eq(!div(-7, 2), -3), "div";
assert !eq(!xor(!and(12, 10), !or(1, 2), 1), 10), "and, or, xor";
assert !eq(!shl(3, 4), 48), "shl";
assert !eq(!sra(-16, 2), -4), "sra";
assert !eq(!srl(-1, 60), 15), "srl";
assert !eq(!logtwo(1023), 9), "logtwo";
assert !eq(Show<[!lt(1, 1), !le(1, 1), !gt(-1, 1), !ge(2, 1), !ne(1, 1), !not(5)]>.Text,
           "0 1 0 1 0 0"), "comparisons";
assert !and(!lt("ab", "b"), !ne(plus, minus)), "strings and records compare";
assert !eq(!cond(!lt(5, 3): "a", !lt(5, 9): "b", true: "c"), "b"), "cond";

assert !eq(!strconcat("a" "b", [{"c"}], "\t"), "ab\"c\"\t"), "strconcat";
assert !eq("r" # 1 # "_" # !cast<string>(plus), "r1_plus"), "paste";
assert !eq(!subst("an", "AN", "banana"), "bANANa"), "subst in a string";
assert !eq(!subst(plus, minus, plus), minus), "subst of a record";
assert !eq(!substr("banana", 2, 3) # !substr("banana", 5), "nana"), "substr";
assert !eq(Show<[!find("banana", "an", 2), !find("banana", "x")]>.Text, "3 -1"), "find";
assert !eq(!tolower("AbC") # !toupper("dEf"), "abcDEF"), "case";

defvar primes = [2, 3, 5, 7];
assert !eq(Show<!listconcat([1], []<int>, primes)>.Text, "1 2 3 5 7"), "listconcat";
assert !eq(Show<[1] # primes>.Text, "1 2 3 5 7"), "paste of lists";
assert !eq(Show<!listsplat(4, 3)>.Text, "4 4 4"), "listsplat";
assert !eq(Show<!listremove(primes, [3, 4])>.Text, "2 5 7"), "listremove";
assert !eq(Show<!listflatten([[1], [2, 3]])>.Text, "1 2 3"), "listflatten";
assert !eq(Show<primes[3...2, 0]>.Text, "7 5 2"), "slices";
assert !eq(!head(!tail(primes)), primes[1]), "head, tail";
assert !eq(Show<[!size(primes), !size("abc"), !size((plus 1)), !empty(""), !empty(primes)]>.Text,
           "4 3 1 1 0"), "size, empty";
assert !eq(Show<!range(2) # !range(3, 5) # !range(9, 4, -2) # !range([7, 7])>.Text,
           "0 1 3 4 9 7 5 0 1"), "range";
assert !eq(Show<!foreach(p, !filter(p, primes, !gt(p, 3)), !mul(p, p))>.Text, "25 49"), "loops";
assert !eq(!foldl(0, primes, total, p, !add(!mul(total, 10), p)), 2357), "foldl";

assert !and(!isa<Named>(plus), !not(!isa<Named>(other))), "isa";
assert !eq(!cast<Named>("pl" # "us"), plus), "cast";
assert !and(!initialized(1), !not(!initialized(?))), "initialized";
assert !eq(!size(!con((plus 1), (plus 2, $x), !dag(plus, [3, 4], ["a", ?]))), 5), "con, dag";
assert !eq(!getdagop<Named>(!setdagop((plus 1), minus)), minus), "getdagop, setdagop";
assert !eq(!getdagop<Named>(!foreach(x, (plus 1), !subst(plus, minus, x))), minus), "foreach on a dag";
assert !eq(!getdagarg<int>((plus 1:$a, 2:$b), "b"), 2), "getdagarg";
assert !eq(!getdagname((plus 1:$a, 2:$b), 0), "a"), "getdagname";
assert !eq(!getdagarg<int>(!setdagarg((plus 1:$a, 2:$b), "b", 7), 1), 7), "setdagarg";
assert !eq(!getdagname(!setdagname((plus 1:$a), 0, "z"), 0), "z"), "setdagname";
assert !eq(!getdagopname(!setdagopname((plus 1), "op")), "op"), "getdagopname, setdagopname";
assert !and(!match("R12", "^R[0-9]+$"), !not(!match("SP", "^R"))), "match";
assert !eq(!interleave(!foreach(n, !instances<Named>("us$"), !cast<string>(n)), " "), "minus plus"),
       "instances";
assert !eq(!repr([1, 2]), "[1, 2]"), "repr";

deftype Numbers = list<int>;
class Sum<Numbers numbers> { int Total = !foldl(0, numbers, total, n, !add(total, n)); }
assert !eq(Sum<[1, 2]>.Total, 3), "deftype";

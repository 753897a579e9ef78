// Which registers overlap, on each architecture whose registers are known.

// Each of `count` registers named prefix, number, suffix spans `width` whole ones, from the one
// whose number is `scale` times its own. Their own numbers go up by `step`.
class Spans<string prefix, string suffix, int count, int step, string whole, int scale, int width,
            int lanes = -1> {
  list<Part> Parts = !listflatten(!foreach(first, !range(0, !mul(count, step), step),
      !foreach(n, !range(width),
          Part<prefix # first # suffix, whole # !add(!mul(first, scale), n), lanes>)));
}

def x86_registers : RegisterFile<
  [Bank<"general", ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r#"], ["gr", "low32"]>,
   Bank<"vector", ["zmm#"], ["fr", "vr128", "vr256", "vr512"]>,
   Bank<"mask", ["k#"], ["vk"]>],
  !listflatten(!foreach(r, ["a", "b", "c", "d"],
      [Part<"e" # r # "x", "r" # r # "x">, Part<r # "x", "r" # r # "x", 3>,
       Part<r # "l", "r" # r # "x", 1>, Part<r # "h", "r" # r # "x", 2>]))
  # !listflatten(!foreach(r, ["si", "di", "bp", "sp", "ip"],
      [Part<"e" # r, "r" # r>, Part<r, "r" # r, 3>, Part<r # "l", "r" # r, 1>]))
  # [Part<"r#d", "r#">, Part<"r#w", "r#", 3>, Part<"r#b", "r#", 1>,
     Part<"xmm#", "zmm#">, Part<"ymm#", "zmm#">]>;

// A call keeps only the low half of some vector registers.
def aarch64_registers : RegisterFile<
  [Bank<"general", ["x#", "fp", "lr"], ["gpr", "tcgpr", "xseqpairs", "wseqpairs"]>,
   Bank<"vector", ["z#"], ["fpr", "zpr", "dd", "qq"]>,
   Bank<"predicate", ["p#"], ["ppr", "pnr"]>],
  [Part<"w#", "x#">, Part<"w29", "fp">, Part<"w30", "lr">, Part<"wsp", "sp">,
   Part<"b#", "z#", 1>, Part<"h#", "z#", 1>, Part<"s#", "z#", 1>, Part<"d#", "z#", 1>,
   Part<"q#", "z#", 3>, Part<"pn#", "p#">],
  ["wzr", "xzr"], ["dsub", "qsub", "zsub"]>;

def arm_registers : RegisterFile<
  [Bank<"general", ["r#", "lr"], ["gpr", "rgpr", "tgpr", "tcgpr", "hgpr"]>,
   Bank<"float", ["d#"], ["hpr", "spr", "dpr", "qpr", "qq", "mq", "dpair"]>],
  !foreach(n, !range(32), Part<"s" # n, "d" # !srl(n, 1), !shl(1, !and(n, 1))>)
  # Spans<"q", "", 16, 1, "d", 2, 2, 3>.Parts # Spans<"qq", "", 8, 1, "d", 4, 4, 3>.Parts
  # Spans<"qqqq", "", 4, 1, "d", 8, 8, 3>.Parts # [Part<"d#", "d#", 3>],
  [], ["gsub_", "ssub_", "dsub_", "qsub_"]>;

def riscv_registers : RegisterFile<
  [Bank<"general", ["x#"], ["gpr", "sr07"]>,
   Bank<"float", ["f#_d"], ["fpr"]>,
   Bank<"vector", ["v#"], ["vr", "vm"]>],
  [Part<"x#_h", "x#">, Part<"x#_w", "x#">,
   Part<"f#_h", "f#_d">, Part<"f#_f", "f#_d">, Part<"f#_q", "f#_d">]
  # Spans<"v", "m2", 16, 2, "v", 1, 2>.Parts # Spans<"v", "m4", 8, 4, "v", 1, 4>.Parts
  # Spans<"v", "m8", 4, 8, "v", 1, 8>.Parts,
  ["x0"], ["sub_vrm1_", "sub_vrm2_", "sub_vrm4_"]>;

def msp430_registers : RegisterFile<
  [Bank<"general", ["r#"], ["gr"]>],
  [Part<"r#b", "r#">, Part<"spb", "sp">, Part<"srb", "sr">],
  ["cg", "cgb"]>;

def amdgpu_registers : RegisterFile<
  [Bank<"vector", ["vgpr#"], ["vgpr", "vreg", "av_", "vs_"]>,
   Bank<"scalar", ["sgpr#", "vcc_lo", "vcc_hi"], ["sgpr", "sreg", "ccr_sgpr"]>,
   Bank<"accumulator", ["agpr#"], ["agpr", "areg"]>],
  [Part<"vgpr#", "vgpr#", 3>, Part<"vgpr#_lo16", "vgpr#", 1>, Part<"vgpr#_hi16", "vgpr#", 2>,
   Part<"vcc", "vcc_lo">, Part<"vcc", "vcc_hi">, Part<"exec", "exec_lo">, Part<"exec", "exec_hi">,
   Part<"flat_scr", "flat_scr_lo">, Part<"flat_scr", "flat_scr_hi">],
  ["sgpr_null", "sgpr_null64"], ["sub"]>;

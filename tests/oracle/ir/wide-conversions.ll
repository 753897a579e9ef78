; No helper converts between floats and integers this wide, so it is done with shifts. The cases
; are ties, their neighbours, a carry into the exponent, and the ends of each range.

define void @sitofp.float(i160 %n, i32 %expected) noinline {
  %float = sitofp i160 %n to float
  %bits = bitcast float %float to i32
  %holds = icmp eq i32 %bits, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @uitofp.double(i160 %n, i64 %expected) noinline {
  %float = uitofp i160 %n to double
  %bits = bitcast double %float to i64
  %holds = icmp eq i64 %bits, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @sitofp.half(i160 %n, i16 %expected) noinline {
  %float = sitofp i160 %n to half
  %bits = bitcast half %float to i16
  %holds = icmp eq i16 %bits, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @fptosi.double(i64 %bits, i160 %expected) noinline {
  %float = bitcast i64 %bits to double
  %n = fptosi double %float to i160
  %holds = icmp eq i160 %n, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define void @fptoui.float(i32 %bits, i160 %expected) noinline {
  %float = bitcast i32 %bits to float
  %n = fptoui float %float to i160
  %holds = icmp eq i160 %n, %expected
  call void @require(i1 zeroext %holds)
  ret void
}

define signext i16 @main() {
  call void @sitofp.float(i160 0, i32 0)
  call void @sitofp.float(i160 1, i32 1065353216)
  call void @sitofp.float(i160 9903520904578852557898645504, i32 1845493760)
  call void @sitofp.float(i160 9903520904578852557898645505, i32 1845493761)
  call void @sitofp.float(i160 9903522085170473275309948928, i32 1845493762)
  call void @sitofp.float(i160 19807040628566084398385987583, i32 1853882368)
  call void @sitofp.float(i160 -5, i32 3231711232)
  call void @sitofp.float(i160 -730750818665451459101842416358141509827966271488, i32 4286578688)
  call void @sitofp.float(i160 730750818665451459101842416358141509827966271487, i32 2139095040)
  call void @uitofp.double(i160 0, i64 0)
  call void @uitofp.double(i160 1, i64 4607182418800017408)
  call void @uitofp.double(i160 5316911983139664081911038599827030016, i64 5156621573339217920)
  call void @uitofp.double(i160 5316911983139664081911038599827030017, i64 5156621573339217921)
  call void @uitofp.double(i160 5316911983139665262502659317238333440, i64 5156621573339217922)
  call void @uitofp.double(i160 10633823966279326983230456482242756607, i64 5161125172966588416)
  call void @uitofp.double(i160 1461501637330902918203684832716283019655932542975, i64 5327758359179296768)
  call void @sitofp.half(i160 0, i16 0)
  call void @sitofp.half(i160 1, i16 15360)
  call void @sitofp.half(i160 8196, i16 28672)
  call void @sitofp.half(i160 8197, i16 28673)
  call void @sitofp.half(i160 8204, i16 28674)
  call void @sitofp.half(i160 16383, i16 29696)
  call void @sitofp.half(i160 -5, i16 50432)
  call void @sitofp.half(i160 -730750818665451459101842416358141509827966271488, i16 64512)
  call void @sitofp.half(i160 730750818665451459101842416358141509827966271487, i16 31744)
  call void @fptosi.double(i64 0, i160 0)
  call void @fptosi.double(i64 13828302655841107968, i160 0)
  call void @fptosi.double(i64 4607182418800017408, i160 1)
  call void @fptosi.double(i64 13836183955189006336, i160 -2)
  call void @fptosi.double(i64 4841369599423283201, i160 4503599627370497)
  call void @fptosi.double(i64 14418274207026642944, i160 -2041694201525630780780247644590609268736)
  call void @fptosi.double(i64 14546626796406702080, i160 -730750818665451459101842416358141509827966271488)
  call void @fptoui.float(i32 1065185444, i160 0)
  call void @fptoui.float(i32 1069547520, i160 1)
  call void @fptoui.float(i32 1266679808, i160 16777216)
  call void @fptoui.float(i32 2137108966, i160 300000000549775575777803994281145270272)
  ret i16 0
}

declare void @require(i1 zeroext)

/* The names in Verilator's JSON that the front end knows. Others are kept only for messages. */
#ifndef TARO_FRONTEND_TREE_TREE_NAMES_H
#define TARO_FRONTEND_TREE_TREE_NAMES_H

/* clang-format off */

#define TREE_KINDS(X) \
  /* structure */ \
  X(NETLIST) X(MODULE) X(PACKAGE) X(IFACE) X(CLASS) X(CLASSPACKAGE) X(TOPSCOPE) X(SCOPE) X(VAR) \
  X(VARSCOPE) X(CFUNC) X(TYPEDEF) X(PRAGMA) X(SENTREE) X(SENITEM) X(CONSTPOOL) X(TYPETABLE) \
  /* classes */ \
  X(CNEW) X(NEWCOPY) X(CMETHODCALL) X(MEMBERSEL) X(THISREF) X(CASTDYNAMIC) X(CSTMTUSER) \
  X(COVERGROUP) \
  /* processes */ \
  X(ALWAYS) X(ALWAYSPOSTPONED) X(ALWAYSOBSERVED) X(ALWAYSREACTIVE) X(INITIAL) X(INITIALSTATIC) \
  X(INITIALAUTOMATIC) X(FINAL) \
  /* types */ \
  X(BASICDTYPE) X(PACKARRAYDTYPE) X(UNPACKARRAYDTYPE) X(STRUCTDTYPE) X(UNIONDTYPE) X(MEMBERDTYPE) \
  X(ENUMDTYPE) X(REFDTYPE) X(CONSTDTYPE) X(PARAMTYPEDTYPE) X(QUEUEDTYPE) X(DYNARRAYDTYPE) \
  X(ASSOCARRAYDTYPE) X(WILDCARDARRAYDTYPE) X(IFACEREFDTYPE) X(CLASSREFDTYPE) X(VOIDDTYPE) \
  /* statements */ \
  X(ASSIGN) X(ASSIGNW) X(ASSIGNDLY) X(ASSIGNFORCE) X(ASSIGNCONT) X(RELEASE) X(DEASSIGN) X(IF) \
  X(CASE) X(CASEITEM) X(BEGIN) X(LOOP) X(LOOPTEST) X(JUMPBLOCK) X(JUMPGO) X(COMMENT) X(STMTEXPR) \
  X(CSTMT) X(CRETURN) X(DISPLAY) X(SFORMAT) X(STOP) X(FINISH) X(FINISHFORK) X(READMEM) X(WRITEMEM) \
  X(DELAY) X(EVENTCONTROL) X(WAIT) X(FORK) X(WAITFORK) X(DISABLEFORK) X(FIREEVENT) X(TIMEFORMAT) \
  X(PRINTTIMESCALE) X(DUMPCTL) X(FCLOSE) X(FFLUSH) X(INITIALAUTOMATICSTMT) X(INITIALSTATICSTMT) \
  /* operands and selections */ \
  X(CONST) X(VARREF) X(SEL) X(ARRAYSEL) X(SLICESEL) X(STRUCTSEL) X(ASSOCSEL) X(WILDCARDSEL) \
  X(INITARRAY) X(INITITEM) X(CONSPACKUORSTRUCT) X(CONSPACKMEMBER) X(CRESET) X(EXPRSTMT) X(CCALL) \
  X(CEXPR) X(TEXT) X(SAMPLED) X(TIME) X(TIMED) X(RAND) X(URANDOMRANGE) X(TESTPLUSARGS) \
  X(VALUEPLUSARGS) X(FOPEN) X(FOPENMCD) X(SFORMATF) X(SFORMATARG) X(SCOPENAME) X(INSIDERANGE) \
  X(UNBOUNDED) X(CMETHODHARD) X(CONSQUEUE) X(CONSDYNARRAY) X(CONSASSOC) X(CONSWILDCARD) \
  X(SETASSOC) X(SETWILDCARD) X(EMPTYQUEUE) X(TIMEPRECISION) X(TIMEIMPORT) X(CCAST) \
  X(CEXPRUSER) X(DISTUNIFORM) X(LAMBDAARGREF) \
  /* calls of the host */ \
  X(FGETC) X(FUNGETC) X(FGETS) X(FSCANF) X(SSCANF) X(FREAD) X(FEOF) X(FTELL) X(FSEEK) X(FERROR) \
  X(FREWIND) X(SYSTEMF) X(SYSTEMT) \
  /* integer operators */ \
  X(NOT) X(NEGATE) X(LOGNOT) X(REDAND) X(REDOR) X(REDXOR) X(EXTEND) X(EXTENDS) X(ONEHOT) \
  X(ONEHOT0) X(COUNTONES) X(COUNTBITS) X(CLOG2) X(ISUNKNOWN) X(AND) X(OR) X(XOR) X(ADD) X(SUB) \
  X(MUL) X(MULS) X(DIV) X(DIVS) X(MODDIV) X(MODDIVS) X(POW) X(POWSS) X(POWSU) X(POWUS) X(SHIFTL) \
  X(SHIFTR) X(SHIFTRS) X(SHIFTLOVR) X(SHIFTROVR) X(SHIFTRSOVR) X(EQ) X(NEQ) X(EQCASE) X(NEQCASE) \
  X(EQWILD) X(NEQWILD) X(LT) X(LTE) X(GT) X(GTE) X(LTS) X(LTES) X(GTS) X(GTES) X(LOGAND) X(LOGOR) \
  X(LOGIF) X(LOGEQ) X(COND) X(CONCAT) X(REPLICATE) X(STREAML) X(STREAMR) X(CVTPACKEDTOARRAY) \
  X(CVTARRAYTOPACKED) X(CVTUNPACKEDTOQUEUE) \
  /* reals */ \
  X(ADDD) X(SUBD) X(MULD) X(DIVD) X(NEGATED) X(EQD) X(NEQD) X(LTD) X(LTED) X(GTD) X(GTED) X(ITORD) \
  X(ISTORD) X(RTOIS) X(RTOIROUNDS) X(REALTOBITS) X(BITSTOREALD) X(POWD) X(SQRTD) X(FLOORD) \
  X(CEILD) X(LOGD) X(LOG10D) X(EXPD) X(SIND) X(COSD) X(TAND) X(ASIND) X(ACOSD) X(ATAND) X(SINHD) \
  X(COSHD) X(TANHD) X(ASINHD) X(ACOSHD) X(ATANHD) X(ATAN2D) X(HYPOTD) \
  /* strings */ \
  X(CVTPACKSTRING) X(NTOI) X(CONCATN) X(REPLICATEN) X(EQN) X(NEQN) X(LTN) X(LTEN) X(GTN) X(GTEN) \
  X(LENN) X(GETCN) X(GETCREFN) X(PUTCN) X(SUBSTRN) X(TOLOWERN) X(TOUPPERN) X(COMPARENN) X(ATON) \
  X(TOSTRINGN) \
  /* coverage */ \
  X(COVERINC) X(COVERTOGGLE) X(COVEROTHERDECL) X(COVERTOGGLEDECL)

/* Those that the front end makes, and that no JSON holds. */
#define TREE_RESTORED_KINDS(X) \
  X(INDEX) X(CUTINDEX) X(POSTPONE) X(ACTION) X(DISABLING) X(SHIFTLINE) X(FILLLINE) X(MUTANT) \
  X(IMPORT) X(RESULTS) X(EXPORTING) X(ENTER) X(RETURN) X(HARNESS) \
  /* see objects/objects.h */ \
  X(TRAIL) \
  X(SLOT) X(DEMAND) X(RECURSIVE) X(RECURSE) X(UNKNOWN_VALUE) X(CLAUSE) X(SOLVE) X(INEXACT)

/* The lists of children. */
#define TREE_LISTS(X) \
  X(modulesp) X(miscsp) X(stmtsp) X(scopep) X(varsp) X(blocksp) X(valuep) X(sentreep) X(sensesp) \
  X(sensp) X(lhsp) X(rhsp) X(thsp) X(fhsp) X(condp) X(thenp) X(elsep) X(thensp) X(elsesp) X(fromp) \
  X(lsbp) X(msbp) X(bitp) X(srcp) X(countp) X(exprp) X(exprsp) X(itemsp) X(condsp) X(notParallelp) \
  X(resultp) X(fmtp) X(filep) X(scopeNamep) X(filenamep) X(modep) X(memp) X(timingControlp) \
  X(forksp) X(operandp) X(membersp) X(initsp) X(defaultp) X(nodesp) X(argsp) X(pinsp) X(seedp) \
  X(searchp) X(outp) X(boundp) X(unitsp) X(precisionp) X(suffixp) X(widthp) X(keyp) X(withp) \
  X(delayp) X(incp) X(origp) X(passsp) X(failsp) X(strgp) X(strp) X(startp) X(offset) \
  X(operation) X(extendsp) X(top) X(eventp) X(valueArgRefp)

/* Fields that hold text, a number or the address of a node. */
#define TREE_FIELDS(X) \
  X(keyword) X(kwd) X(edgeType) X(displayType) X(joinType) X(direction) X(varType) X(lifetime) \
  X(range) X(declRange) X(widthConst) X(formatAttr) X(timeunit) X(timeprecision) X(text) \
  X(scopeAttr) X(initList) X(varp) X(scopep) X(refDTypep) X(blockp) X(funcp) \
  X(declp) X(page) X(linescov) X(ctlType) X(verilogName) X(declElWidth) X(modp) X(taskp) X(modVarp) \
  X(cname) X(keyDTypep) X(scopeEntr) X(itemp) X(classp) X(rand) X(stmtType) \
  X(classOrPackagep) X(aboveScopep)

/* Fields that are true where they appear. */
#define TREE_FLAGS(X) \
  X(signed) X(packed) X(isPrimaryIO) X(isParam) X(isFuncLocal) X(isHex) X(isFatal) X(isDelayed) \
  X(urandom) X(exprFormat) X(dpiImportWrapper) X(dpiExportImpl) X(dpiContext) \
  X(isDpiOpenArray) X(dpiImport) X(dpiExport) X(lhsIsValue) X(rhsIsValue) X(isVirtual) X(isConst) \
  X(superReference) X(isConstructor) X(noCReset) X(isCovergroup) X(isImplements)

/* clang-format on */

#endif

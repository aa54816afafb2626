#!/bin/sh
# Builds the source in this folder and runs its cases on the GPU. It needs nvcc or hipcc, and nothing else.
# Afterwards, `guardproof replay FOLDER` reads result.jsonl. Compiler messages go to run.log.
#
#   GPU_ARCH=sm_90 sh run.sh    builds for that card instead of this machine's
#   GPU_LOCK=FILE sh run.sh     takes turns on the card with other folders that name this file
set -u
cd "$(dirname "$0")" || exit 2
folder=$(pwd)
arch=${GPU_ARCH:-native}
build=$(mktemp -d) || exit 2
trap 'rm -rf "$build"' EXIT
trap 'exit 130' INT TERM
exec 3>&2 2>run.log

if [ -e /dev/kfd ] && command -v hipcc >/dev/null; then
  toolkit=hipcc
elif command -v nvcc >/dev/null; then
  toolkit=nvcc
else
  toolkit=
fi

# Compilers pass their arguments through a shell, so they see every path through a link with a plain name.
ln -s "$folder/harness" "$build/harness"

# Compiles the source that the folder $1 describes. Further arguments go to the compiler.
compile_source() {
  source=$1 name=$(basename "$1")
  shift
  read -r standard language <"$source/dialect.txt"
  set -- "$@" -O2 -w -I../harness
  while IFS= read -r include; do
    ln -s "$(cd instance/ && cd -P "$include" && pwd)" "$name.include$#" 2>/dev/null
    set -- "$@" "-I$name.include$#"
  done <"$source/include.txt"
  set -- "$@" -Iinstance -c -o "$name.source.o"
  if [ "$toolkit" = hipcc ]; then
    [ -e "$source/driver.c" ] && { hipcc "$@" -ffunction-sections -x c "$source/driver.c"; return; }
    hipcc "$@" "-std=$standard" "--offload-arch=$arch" -ffunction-sections -x hip "$source/driver.cu"
    return
  fi
  set -- "$@" "-arch=$arch" -Xcompiler -ffunction-sections,-fdata-sections
  [ -e "$source/driver.c" ] && { nvcc "$@" "$source/driver.c"; return; }
  [ "$language" = hip ] && set -- "$@" -include hip/hip_runtime.h
  nvcc "$@" "-std=$standard" -I../harness/hip_on_cuda -lineinfo $(cat instance/nvcc_flags.txt) \
    --expt-relaxed-constexpr --extended-lambda "$source/driver.cu"
}

# The sources as they are, built by the vendor's compiler. What the run cannot reach needs no definition.
build_hardware() {
  for each in instance instance/linked-*; do
    [ -d "$each" ] || continue
    compile_source "$each" "$@" || return
  done
  if [ "$toolkit" = hipcc ]; then
    hipcc -std=c++17 -O2 -w "--offload-arch=$arch" -x hip -c ../harness/vendor_harness.cpp -o harness.o &&
      hipcc "$@" "--offload-arch=$arch" ./*.source.o harness.o -Wl,--gc-sections -o hardware
    return
  fi
  nvcc "$@" "-arch=$arch" ./*.source.o ../vendor_harness.o -Xlinker --gc-sections -ldl -o hardware
}

# A kernel that calls into another source needs relocatable device code.
build_linked() {
  build_hardware && return
  [ -d instance/linked-1 ] || return
  if [ "$toolkit" = hipcc ]; then build_hardware -fgpu-rdc; else build_hardware -rdc=true; fi
}

# The source as guardproof compiled it, with a check wherever it can fault. 64 registers fit any block.
build_checks() {
  set -- "-arch=$arch" -rdc=true -maxrregcount=64 -w -cubin
  nvcc "$@" instance/device.ptx -o device.cubin &&
    cat ../harness/device_checks.cu instance/maths.cu >support.cu &&
    nvcc "$@" -std=c++17 -I../harness support.cu -o support.cubin &&
    nvcc "-arch=$arch" -dlink -cubin device.cubin support.cubin -o kernels.cubin &&
    c++ -c instance/host.s -o host.o &&
    nvcc "-arch=$arch" ../gpu_harness.o $(ls instance/libcxx-*.o 2>/dev/null) host.o \
      -Xlinker --gc-sections -ldl -o checks
}

# Prints a detector's events, or one that says why there are none.
run() {
  if [ -z "$toolkit" ]; then
    reason="neither nvcc nor hipcc was found"
  elif [ -x "$1" ]; then
    GUARDPROOF_KERNELS=kernels.cubin "./$1" <instance/cases.txt
    return
  else
    reason="$toolkit could not build it; see run.log"
  fi
  sed -n 's/^run //p' instance/cases.txt | while read -r name; do
    printf '{"event": "start", "case": "%s", "detector": "%s"}\n' "$name" "$1"
    printf '{"event": "end", "status": "not run", "reason": "%s"}\n' "$reason"
  done
}

# Runs each case that seeks a fault of kind $1 under the tool $2 of NVIDIA's sanitizer. Only a report that
# starts with $3 and names the sought line counts, and $4 says what it shows.
run_sanitizer() {
  [ -x hardware ] && command -v compute-sanitizer >/dev/null || return 0
  kind=$1 tool=$2 heading=$3 meaning=$4
  awk -v kind="$kind" '{ text = text $0 "\n" } $1 == "seek" && $2 == kind && $3 > 0 { line = $3 }
    /^run / { if (line) printf "%s", text >(kind "." $2 "." line); text = line = "" }' instance/cases.txt
  set -- --tool "$tool" --target-processes all --log-file sanitizer.log
  [ "$tool" = initcheck ] && compute-sanitizer --help | grep -q initcheck-address-space &&
    set -- "$@" --initcheck-address-space all
  for file in "$kind".*; do
    [ -e "$file" ] || continue
    name=${file#"$kind".}
    compute-sanitizer "$@" ./hardware <"$file" >&2
    head -n 40 sanitizer.log >&2
    grep -A 4 "$heading" sanitizer.log | grep -v 'Host Frame' | grep -Eq ":${name##*.}([^0-9]|$)" || continue
    printf '{"event": "start", "case": "%s", "detector": "%s"}\n' "${name%.*}" "$tool"
    printf '{"event": "fault", "kind": "%s", "message": "%s"}\n' "$kind" "compute-sanitizer sees line ${name##*.} $meaning"
    printf '{"event": "end", "status": "stopped"}\n'
  done
}

if [ "$toolkit" = nvcc ]; then
  for harness in vendor_harness gpu_harness; do
    (cd "$build" && nvcc -std=c++17 -O1 -w -c "harness/$harness.cpp" -o "$harness.o") >&2 &
  done
  wait
fi

{
  cat stamp.json
  for instance in instance-*/; do
    mkdir "$build/$instance" && cd "$build/$instance" && ln -s "$folder/$instance" instance || exit 2
    has_checks=false
    [ "$toolkit" = nvcc ] && [ -e instance/device.ptx ] && has_checks=true
    [ -n "$toolkit" ] && build_linked >&2 &
    $has_checks && build_checks >&2
    wait
    {
      [ -n "${GPU_LOCK:-}" ] && flock 4
      $has_checks && run checks
      run hardware
      run_sanitizer uninitialised initcheck 'Uninitialized __' 'read what nothing wrote'
      run_sanitizer race racecheck 'Race reported' 'race with another thread'
      run_sanitizer divergence synccheck 'Barrier error' 'wait for threads that diverge'
    } 4>>"${GPU_LOCK:-/dev/null}"
  done
} >result.jsonl

cd "$folder" && cat result.jsonl
! grep -q '"status": "not run"' result.jsonl || echo "Some cases did not run: see $folder/run.log" >&3

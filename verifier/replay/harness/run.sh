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

# The source as it is, built by the vendor's compiler.
build_hardware() {
  read -r standard language <instance/dialect.txt
  set -- "-std=$standard" -O2 -w -I../harness
  while IFS= read -r include; do
    ln -s "$(cd instance/ && cd -P "$include" && pwd)" "include$#" && set -- "$@" "-Iinclude$#"
  done <instance/include.txt
  if [ "$toolkit" = hipcc ]; then
    hipcc "$@" "--offload-arch=$arch" -x hip instance/driver.cu ../harness/vendor_harness.cpp -o hardware
    return
  fi
  [ "$language" = hip ] && set -- "$@" -include hip/hip_runtime.h
  nvcc "$@" -I../harness/hip_on_cuda "-arch=$arch" -lineinfo $(cat instance/nvcc_flags.txt) --expt-relaxed-constexpr --extended-lambda \
    instance/driver.cu ../vendor_harness.o -ldl -o hardware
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
    [ -n "$toolkit" ] && build_hardware >&2 &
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

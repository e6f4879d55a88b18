#!/usr/bin/env bash
# tags_command.sh TAGBUS_TAGS COMPILER
source tests/scripts/common.sh

cat >"$scratch/a.ini" <<'END'
[/Script/GameplayTags.GameplayTagsSettings]
+GameplayTagList=(Tag="Door.Open",DevComment="ends */ in ??/ a backslash \\")
+GameplayTagList=(Tag="class.1 \\",DevComment="two\nlines")
+GameplayTagList=(Tag="Sword+1")
+GameplayTagList=(Tag="Sword-1")
+GameplayTagList=(Tag="Old")
+GameplayTagRedirects=(OldTagName="Older",NewTagName="Old")
+GameplayTagRedirects=(OldTagName="Old",NewTagName="Door.Open")
END
printf 'Tag\nDoor..Ajar.\n' >"$scratch/b.csv"
files=("$scratch/a.ini" "$scratch/b.csv")

expect 0 out $'class\nclass.1 \\\nDoor\nDoor..Ajar\nDoor.Open\nOld\nSword+1\nSword-1' "$1" list "${files[@]}"
expect 0 err 'b.csv:2: warning: the name "Door..Ajar." is repaired' "$1" list "${files[@]}"
expect 0 out $'Old->Door.Open\nOlder->Door.Open' "$1" redirects "${files[@]}"
expect 0 out $'class\n  1 \\  // two\\nlines\nDoor\n' "$1" tree "${files[@]}"
expect 0 out $'\n  Door..Ajar\n  Open' "$1" tree "${files[@]}"
expect 0 out '' "$1" check "$scratch/a.ini"
expect 1 out 'b.csv:2: the name' "$1" check "${files[@]}"
expect 0 out 'Usage:' "$1" --help
expect 2 err 'unknown command "lsit"' "$1" lsit "$scratch/a.ini"
expect 2 err 'none.ini: cannot read it' "$1" list none.ini
expect 2 err 'cannot write' "$1" list --output "$scratch/no/folder" "$scratch/a.ini"
expect 2 err 'not a C++ namespace' "$1" header --namespace 'a b' "$scratch/a.ini"

expect 0 out '' "$1" header --namespace=game::tags --output "$scratch/tags.h" "${files[@]}"
(($(grep -c 'TagConstant kSword1_[0-9a-f]*{' "$scratch/tags.h") == 2)) || fail "two swords share a constant"
use() { printf '#include "tags.h"\ntagbus::Tag Use() { return game::tags::%s; }\n' "$1" >"$scratch/use.cc"; }
use kDoor_Open
check_syntax "$2" "$scratch/use.cc"
use kOld
expect 1 err kOld check_syntax "$2" "$scratch/use.cc"

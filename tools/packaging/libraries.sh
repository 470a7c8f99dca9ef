# Small static builds of the libraries that mcsim needs, for packages that must run on any system. Debian's own
# HDF5 would bring curl, OpenSSL and Kerberos with it. The sources are Debian's, from the mirror that apt uses.

source_packages=(hdf5 lz4 nifticlib xz-utils zlib)
header_packages=(nlohmann-json3-dev libcli11-dev opencl-c-headers opencl-clhpp-headers)

# Unpacks each source package as $1/NAME. apt gets lists of its own, so the system's stay as they are.
fetch_sources() {
    local folder=$1 release name
    [ ! -d "$folder" ] || return 0
    release=$(source /etc/os-release && echo "$VERSION_CODENAME")
    mkdir -p "$folder.part"/{apt,lists/partial}
    # shellcheck disable=SC2016  # apt expands these
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' "Release: $release" | sort -u \
        >"$folder.part/apt/sources.list"
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$folder.part/apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$folder.part/lists" -o "Dir::Cache=$folder.part/apt" -o APT::Sandbox::User=root)
    "${apt[@]}" update
    for name in "${source_packages[@]}"; do
        (cd "$folder.part" && "${apt[@]}" source "$name" >/dev/null && mv "$name"-*/ "$name")
    done
    mv "$folder.part" "$folder"
}

# archive NAME SOURCES_AND_FLAGS...: $prefix/lib/libNAME.a, for a library that needs no configuring.
archive() {
    local name=$1
    shift
    (cd "$(mktemp -d -p "$prefix.build")" &&
        "$CC" -c -O2 -fPIC -w -D_FILE_OFFSET_BITS=64 -I"$prefix/include" "$@" &&
        "$AR" rcs "$prefix/lib/lib$name.a" ./*.o)
}

# cmake_library NAME TARGET OPTIONS...: configures $sources/NAME, and builds that target.
cmake_library() {
    local name=$1 target=$2
    shift 2
    mkdir -p "$prefix.build/$name"
    # One of HDF5's probes leaves its answer in the working directory.
    env -C "$prefix.build/$name" cmake -S "$sources/$name" -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS=-w -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_INSTALL_PREFIX="$prefix" \
        -DCMAKE_INSTALL_LIBDIR=lib --no-warn-unused-cli "$@" >/dev/null
    cmake --build "$prefix.build/$name" --parallel "$(nproc)" --target "$target" >/dev/null
}

# build_libraries SOURCES PREFIX CMAKE_OPTIONS...: with $CC and $AR. Their licences go to PREFIX/licences.
build_libraries() {
    local sources=$1 prefix=$2 name
    shift 2
    [ ! -e "$prefix/complete" ] || return 0
    mkdir -p "$prefix"/{include,lib,share/cmake,licences} "$prefix.build"

    cp -r /usr/include/{nlohmann,CLI,CL} "$prefix/include/"
    cp -r /usr/share/cmake/{nlohmann_json,CLI11} "$prefix/share/cmake/"
    cp "$sources"/zlib/{zlib,zconf}.h "$sources"/lz4/lib/lz4*.h "$sources"/nifticlib/{nifti2/nifti*,znzlib/znzlib}.h \
        "$prefix/include/"
    archive z -DHAVE_UNISTD_H -D_LARGEFILE64_SOURCE "$sources"/zlib/*.c
    archive lz4 "$sources"/lz4/lib/*.c
    archive znz -DHAVE_ZLIB "$sources/nifticlib/znzlib/znzlib.c"
    archive nifti2 -DHAVE_ZLIB "$sources/nifticlib/nifti2/nifti2_io.c"
    cmake_library xz-utils liblzma "$@"
    cmake --install "$prefix.build/xz-utils" --component liblzma_Development >/dev/null
    cmake_library hdf5 install "$@" -DHDF5_ENABLE_Z_LIB_SUPPORT=ON -DZLIB_LIBRARY="$prefix/lib/libz.a" \
        -DZLIB_INCLUDE_DIR="$prefix/include" -DHDF5_ENABLE_SZIP_SUPPORT=OFF -DHDF5_BUILD_{TOOLS,UTILS,EXAMPLES,CPP_LIB}=OFF \
        -DHDF5_ENABLE_EMBEDDED_LIBINFO=OFF -DHDF5_INSTALL_CMAKE_DIR=share/cmake

    for name in "${source_packages[@]}"; do
        cp "$sources/$name/debian/copyright" "$prefix/licences/$name.txt"
    done
    for name in "${header_packages[@]}"; do
        cp "/usr/share/doc/$name/copyright" "$prefix/licences/${name%-dev}.txt"
    done
    cp /usr/share/common-licenses/{Apache-2.0,GPL-3} "$prefix/licences/"  # which those files refer to
    touch "$prefix/complete"
}

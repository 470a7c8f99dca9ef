function mask = read_mask(file)
%READ_MASK mcxlab's third output, from a .jnii file whose array is plain base64 with z fastest.
% MATLAB and Octave rename keys that start with an underscore differently, so these get plain names first.
document = jsondecode(strrep(fileread(file), '"_Array', '"Array'));
array = document.NIFTIData;
labels = typecast(matlab.net.base64decode(array.ArrayZipData_), 'uint32');
mask = struct('data', permute(reshape(labels, flipud(array.ArraySize_)'), [3, 2, 1]));
end

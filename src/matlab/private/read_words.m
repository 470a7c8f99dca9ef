function words = read_words(file)
%READ_WORDS A binary file as a column of uint32.
handle = fopen(file, 'r', 'ieee-le');
cleanup = onCleanup(@() fclose(handle));
words = fread(handle, Inf, 'uint32=>uint32');
end

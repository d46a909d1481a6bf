

  assign { {{- name }}_loadEn, {{ name }}_loadAddr, {{ name }}_storeEn, {{ name }}_storeAddr, {{ name }}_storeData} = '0;
  wire {{ name }}__unused = ^{{ name }}_loadData;
